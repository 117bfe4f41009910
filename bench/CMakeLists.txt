find_package(benchmark REQUIRED)
file(GLOB micro_sources CONFIGURE_DEPENDS micro/*.cpp)
add_executable(usc_micro ${micro_sources})
target_link_libraries(usc_micro PRIVATE usc benchmark::benchmark_main)
