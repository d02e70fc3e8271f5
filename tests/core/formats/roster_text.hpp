#pragma once

#include "core/formats/roster.hpp"

#include <QStringEncoder>

namespace warproom {

/// "name|login|email|student id|section" for each student, joined by " / ".
inline QString summary(const std::vector<RosterEntry>& students) {
    std::string text;
    for (const RosterEntry& student : students) {
        text += (text.empty() ? "" : " / ") + student.name.value_or("") + "|" + student.login.value_or("") +
                "|" + student.email.value_or("") + "|" + student.student_id.value_or("") + "|" +
                student.section.value_or("");
    }
    return QString::fromStdString(text);
}

/// The students' summary, or the refusal, so that a failing comparison shows why.
inline QString reading_of(const QByteArray& file) {
    try {
        return summary(read_roster(file.toStdString()).students());
    } catch (const Failure& failure) {
        return QString("Refused: ") + failure.what();
    }
}

inline QByteArray encoded(const QString& text, QStringConverter::Encoding encoding, bool with_mark) {
    QStringEncoder encoder(encoding);
    const QString marked = with_mark ? QChar(QChar::ByteOrderMark) + text : text;
    return encoder.encode(marked);
}

} // namespace warproom
