#pragma once

#include "tests/support/test_lab.hpp"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QTest>

namespace warproom {

inline std::string transcript(const Captured& result) {
    return "It " + result.status.describe() + ".\nstdout: " + result.output + "\nstderr: " + result.errors;
}

/// Empty unless all of stdout is one JSON object.
inline QJsonValue json_of(const Captured& result) {
    return QJsonDocument::fromJson(QByteArray::fromStdString(result.output)).object();
}

/// Waits for a line on the process's piped stdout. Empty if it ends first.
inline std::string read_line(Process& process) {
    std::string line;
    for (char next = 0; ::read(process.output().get(), &next, 1) == 1 && next != '\n';) {
        line += next;
    }
    return line;
}

} // namespace warproom

/// The command exited with `expected`, and its stderr holds `words`.
#define EXPECT_EXIT(result, expected, words)                                                                 \
    do {                                                                                                     \
        const warproom::Captured& checked = (result);                                                        \
        QVERIFY2(checked.status.code == (expected) && warproom::mentions(checked.errors, (words)),           \
                 warproom::transcript(checked).c_str());                                                     \
    } while (false)
