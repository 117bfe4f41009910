#pragma once

// Names for the members of a struct, by which it is saved and pickled. A struct has them if its
// namespace has `constexpr auto fields(Of<Struct>)`, which returns `all_fields(...)`.

#include <cstddef>
#include <tuple>
#include <type_traits>
#include <utility>

namespace usc {

template <class Struct>
struct Of {};

template <class Struct, class Value>
struct Field {
    const char* name;
    Value Struct::* member;
};

template <class Struct, class Value>
constexpr Field<Struct, Value> field(const char* name, Value Struct::* member) {
    return {name, member};
}

namespace detail {

struct Anything {
    template <class Value>
    operator Value() const;
};

template <class Struct, class Indices, class = void>
constexpr bool takes_initializers = false;
template <class Struct, std::size_t... indices>
constexpr bool takes_initializers<Struct, std::index_sequence<indices...>,
                                  std::void_t<decltype(Struct{(void(indices), Anything{})...})>> =
    true;

}  // namespace detail

template <class Struct, class... Values>
constexpr auto all_fields(Field<Struct, Values>... each) {
    static_assert(
        !detail::takes_initializers<Struct, std::make_index_sequence<sizeof...(Values) + 1>>,
        "this struct has a member that would not be saved: name it in its stored.hpp");
    return std::tuple(each...);
}

}  // namespace usc
