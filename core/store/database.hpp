#pragma once

// SQLite with typed, bound parameters. Private to the store.

#include "core/protocol/names.hpp"
#include "core/protocol/wire.hpp"

#include <functional>
#include <map>
#include <memory>

struct sqlite3;
struct sqlite3_stmt;

namespace warproom {

/// Stored as its word. Other enums are ids.
template <class T>
concept WordedEnum = std::is_enum_v<T> && requires(T value) { to_string(value); };

/// One execution of a prepared statement. A struct stands for its fields in order, both ways.
class Query {
public:
    explicit Query(sqlite3_stmt* statement) : statement_(statement) {}
    Query(const Query&) = delete;
    Query& operator=(const Query&) = delete;
    ~Query();

    template <class T>
    void bind(const T& value) {
        if constexpr (std::convertible_to<T, std::string_view>) {
            bind_text(value);
        } else if constexpr (WordedEnum<T>) {
            bind_text(to_string(value));
        } else if constexpr (std::floating_point<T>) {
            bind_real(value);
        } else if constexpr (std::integral<T> || std::is_enum_v<T>) {
            bind_integer(static_cast<std::int64_t>(value));
        } else if constexpr (wire::is_a<T, std::optional>) {
            value ? bind(*value) : void(++parameter_);
        } else {
            boost::pfr::for_each_field(value, [this](const auto& field) { this->bind(field); });
        }
    }

    /// Moves to the next row; false after the last.
    bool step();

    /// From the next columns of the row. An optional is empty when its first column is null.
    template <class T>
    T read() {
        if constexpr (std::same_as<T, std::string>) {
            return read_text();
        } else if constexpr (WordedEnum<T>) {
            const std::string word = read_text();
            const auto value = from_string<T>(word);
            return value ? *value : throw unknown_word(word);
        } else if constexpr (std::floating_point<T>) {
            return read_real();
        } else if constexpr (std::integral<T> || std::is_enum_v<T>) {
            return static_cast<T>(read_integer());
        } else if constexpr (wire::is_a<T, std::optional>) {
            return skip_null() ? T() : T(read<typename T::value_type>());
        } else {
            T value{};
            boost::pfr::for_each_field(value,
                                       [this]<class Field>(Field& field) { field = this->read<Field>(); });
            return value;
        }
    }

private:
    void bind_text(std::string_view value);
    void bind_real(double value);
    void bind_integer(std::int64_t value);
    std::string read_text();
    double read_real();
    std::int64_t read_integer();
    bool skip_null();
    static Failure unknown_word(const std::string& word);

    sqlite3_stmt* statement_;
    int parameter_ = 0;
    int column_ = 0;
};

/// Statements are literals, prepared once; values reach them only as parameters.
class Database {
public:
    explicit Database(const std::string& file);

    /// Several statements, with no parameters.
    void run_script(const std::string& sql);

    /// Calls `on_row` with the query at each row.
    template <class OnRow, class... Values>
    void each(const char* sql, OnRow on_row, const Values&... values) {
        Query query(prepare(sql));
        (query.bind(values), ...);
        while (query.step()) {
            on_row(query);
        }
    }

    /// Returns how many rows it changed.
    template <class... Values>
    int run(const char* sql, const Values&... values) {
        each(sql, [](Query&) {}, values...);
        return changed_rows();
    }

    template <class Row, class... Values>
    std::vector<Row> all(const char* sql, const Values&... values) {
        std::vector<Row> rows;
        each(sql, [&rows](Query& query) { rows.push_back(query.read<Row>()); }, values...);
        return rows;
    }

    template <class Row, class... Values>
    std::optional<Row> one(const char* sql, const Values&... values) {
        std::optional<Row> row;
        each(sql, [&row](Query& query) { row = query.read<Row>(); }, values...);
        return row;
    }

    /// Every commit survives the death of the hub. Only a `synced` one is sure to survive a power cut, at the
    /// price of waiting for the disk.
    enum class Commit { quick, synced };
    /// All of `work` or, if it throws, none. Inside another transaction it is part of that one.
    void transact(Commit commit, const std::function<void()>& work);

    /// Until this is called, closing leaves the file as it was found.
    void allow_checkpoint_on_close();

private:
    sqlite3_stmt* prepare(const char* sql);
    int changed_rows() const;

    std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_;
    std::map<const char*, std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>> statements_;
};

} // namespace warproom
