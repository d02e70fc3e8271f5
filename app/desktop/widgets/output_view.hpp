#pragma once

#include <QPlainTextEdit>
#include <QStringDecoder>
#include <QTimer>

namespace warproom::desktop {

/// A program's output as plain text. It keeps only the newest part, so a flood costs bounded time and memory.
class OutputView : public QPlainTextEdit {
    Q_OBJECT

public:
    static constexpr int kept_lines = 5000;
    static constexpr int kept_characters = 400'000;
    static constexpr int longest_line = 1000; ///< a longer one is broken, as laying it out would be slow

    OutputView();

    void begin();
    /// Shown within a moment. The bytes may end in the middle of a line, or of a character.
    void add(const QByteArray& output);
    /// Shows what has been added, now.
    void flush();

signals:
    /// Older output has been dropped.
    void overflowed();

private:
    enum class Escape { none, begun, sequence };

    void add_character(QChar character);
    void trim_waiting(qsizetype lines, qsizetype characters);

    QStringDecoder decoder_{QStringDecoder::Utf8};
    Escape escape_ = Escape::none;
    int column_ = 0;
    QString waiting_;
    bool skipped_ = false;  ///< something between what is shown and `waiting_` is gone
    bool following_ = true; ///< keeps the end in view, until the reader scrolls away
    QTimer flush_timer_;
};

} // namespace warproom::desktop
