#pragma once

// Values as bytes that the same build can read back. A struct that holds vectors lists its members
// in `auto fields() { return std::tie(...); }`.

#include <cstring>
#include <stdexcept>
#include <string>
#include <tuple>
#include <type_traits>

#include "usc/support/matrix.hpp"

namespace usc {
namespace archive {

template <class Value, class = void>
constexpr bool has_fields = false;
template <class Value>
constexpr bool has_fields<Value, std::void_t<decltype(&Value::fields)>> = true;

template <class Archive, class Value>
void transfer(Archive& archive, Value& value) {
    const auto each = [&](auto&... fields) { (transfer(archive, fields), ...); };
    if constexpr (std::is_trivially_copyable_v<Value>) {
        archive.bytes(&value, sizeof value);
    } else if constexpr (std::is_same_v<Value, Matrix>) {
        each(value.values, value.rows, value.columns);
    } else if constexpr (has_fields<Value>) {
        std::apply(each, value.fields());
    } else {
        size_t count = value.size();
        each(count);
        archive.expect(count);
        value.resize(count);
        for (auto& item : value) each(item);
    }
}

struct Writer {
    std::string text;

    void expect(size_t) const {}
    void bytes(const void* from, size_t count) {
        text.append(static_cast<const char*>(from), count);
    }
};

struct Reader {
    const std::string& text;
    size_t position = 0;

    void expect(size_t count) const {
        if (count > text.size() - position)
            throw std::invalid_argument("the stored model is damaged, or from another version");
    }
    void bytes(void* to, size_t count) {
        expect(count);
        std::memcpy(to, text.data() + position, count);
        position += count;
    }
};

}  // namespace archive

template <class Value>
std::string to_bytes(Value value) {
    archive::Writer writer;
    archive::transfer(writer, value);
    return std::move(writer.text);
}

template <class Value>
Value from_bytes(const std::string& bytes) {
    archive::Reader reader{bytes};
    Value value;
    archive::transfer(reader, value);
    return value;
}

}  // namespace usc
