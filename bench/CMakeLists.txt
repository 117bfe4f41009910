find_package(benchmark REQUIRED)
file(GLOB micro_sources CONFIGURE_DEPENDS micro/*.cpp)
add_executable(usc_micro ${micro_sources})
target_link_libraries(usc_micro PRIVATE usc benchmark::benchmark_main)

add_executable(usc_paper_baseline baseline/paper.cpp)
target_include_directories(usc_paper_baseline PRIVATE ../cpp)
