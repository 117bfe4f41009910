#pragma once

// A struct's state, for files and pickles: a dict by the names of its `fields`, which holds dicts,
// lists, numbers, and arrays of float64 or int64. A class may have a struct as its `stored_form`.

#include <algorithm>
#include <array>
#include <string>

#include "common.hpp"
#include "usc/support/fields.hpp"

namespace usc::bindings {
namespace state {

template <class Value, class = void>
constexpr bool has_fields = false;
template <class Value>
constexpr bool has_fields<Value, std::void_t<decltype(fields(Of<Value>{}))>> = true;

template <class Value, class = void>
constexpr bool has_stored_form = false;
template <class Value>
constexpr bool has_stored_form<Value, std::void_t<decltype(stored_form(Value{}))>> = true;

inline void expect(bool condition, const char* name, const char* what) {
    if (!condition) throw std::invalid_argument(std::string("'") + name + "' must be " + what);
}

template <class T>
Array<T> array_in(py::handle state, py::ssize_t axes, const char* name, const char* what) {
    expect(py::isinstance<py::array_t<T>>(state), name, what);
    const auto array = state.cast<Array<T>>();
    expect(array.ndim() == axes, name, what);
    return array;
}

template <class Item>
void resize(std::vector<Item>& items, size_t count) {
    items.resize(count);
}
template <class Item, size_t count>
void resize(std::array<Item, count>&, size_t) {}

template <class Value>
void read(py::handle state, const char* name, Value& value) {
    if constexpr (std::is_same_v<Value, bool>) {
        expect(py::isinstance<py::bool_>(state), name, "true or false");
        value = state.cast<bool>();
    } else if constexpr (std::is_arithmetic_v<Value>) {
        py::detail::make_caster<Value> number;
        expect(number.load(state, true), name, "a number in range");
        value = py::detail::cast_op<Value>(number);
    } else if constexpr (std::is_same_v<Value, std::vector<double>>) {
        value = to_vector(array_in<double>(state, 1, name, "a vector of floats"));
    } else if constexpr (std::is_same_v<Value, std::vector<size_t>>) {
        const auto array = array_in<std::int64_t>(state, 1, name, "a vector of integers");
        value.assign(array.data(), array.data() + array.size());
    } else if constexpr (std::is_same_v<Value, Matrix>) {
        const auto array = array_in<double>(state, 2, name, "a matrix of floats");
        value.values = to_vector(array);
        value.rows = view_of(array).rows, value.columns = view_of(array).columns;
    } else if constexpr (has_stored_form<Value>) {
        auto form = stored_form(value);
        read(state, name, form);
        value = restored(form);
    } else if constexpr (has_fields<Value>) {
        constexpr auto all = fields(Of<Value>{});
        expect(
            py::isinstance<py::dict>(state) && py::len(state) == std::tuple_size_v<decltype(all)>,
            name, "a record with exactly its own fields");
        const auto one = [&](const auto& each) {
            expect(state.contains(each.name), each.name, "present");
            read(py::object(state[each.name]), each.name, value.*each.member);
        };
        std::apply([&](const auto&... each) { (one(each), ...); }, all);
    } else {
        expect(py::isinstance<py::list>(state), name, "a list");
        const auto items = state.cast<py::list>();
        resize(value, items.size());
        expect(items.size() == value.size(), name, "a list of another length");
        for (size_t i = 0; i < value.size(); ++i) read(py::object(items[i]), name, value[i]);
    }
}

}  // namespace state

template <class Value>
py::object state_of(const Value& value) {
    if constexpr (std::is_arithmetic_v<Value>) {
        return py::cast(value);
    } else if constexpr (std::is_same_v<Value, std::vector<double>> ||
                         std::is_same_v<Value, Matrix>) {
        return to_array(value);
    } else if constexpr (std::is_same_v<Value, std::vector<size_t>>) {
        return to_array(std::vector<std::int64_t>(value.begin(), value.end()));
    } else if constexpr (state::has_stored_form<Value>) {
        return state_of(stored_form(value));
    } else if constexpr (state::has_fields<Value>) {
        py::dict record;
        std::apply(
            [&](const auto&... each) { ((record[each.name] = state_of(value.*each.member)), ...); },
            fields(Of<Value>{}));
        return py::object(std::move(record));
    } else {
        py::list items;
        for (const auto& item : value) items.append(state_of(item));
        return py::object(std::move(items));
    }
}

/// It checks types, but not whether the numbers make sense together.
template <class Value>
Value from_state(py::handle given) {
    Value value;
    state::read(given, "model", value);
    return value;
}

template <class Value>
auto pickled() {
    return py::pickle([](const Value& value) { return state_of(value); },
                      [](const py::object& given) { return from_state<Value>(given); });
}

}  // namespace usc::bindings
