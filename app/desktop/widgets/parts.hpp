#pragma once

// The pieces that pages are built from. A `look` is one of those in resources/style/desktop.qss.
// All of them show text as it is, never as HTML.

#include "app/desktop/wording.hpp"

#include <QBoxLayout>
#include <QFrame>
#include <QLabel>
#include <QPushButton>

class QStackedLayout;

namespace warproom::desktop {

/// The spacing scale, in pixels.
namespace space {
inline constexpr int tight = 4;
inline constexpr int small = 8;
inline constexpr int medium = 12;
inline constexpr int large = 16;
inline constexpr int page = 24;
} // namespace space

/// Keeps its whole width: for short words of our own.
QLabel* make_label(const QString& words = {}, const char* look = "");
/// Takes the room that is left and ends in an ellipsis: for names, whose length nobody knows.
QLabel* make_line(const QString& words = {}, const char* look = "");
QLabel* make_paragraph(const QString& words = {}, const char* look = "muted");
QWidget* make_picture(const QIcon& icon, int side);
QPushButton* make_button(const QString& words, const char* name, const char* look = "",
                         const QString& icon = {});

/// Layouts without margins. With a parent widget they become its layout.
QHBoxLayout* make_row(int spacing, QWidget* parent = nullptr);
QVBoxLayout* make_column(int spacing, QWidget* parent = nullptr);
/// A field under its caption.
QLayout* make_field(const QString& caption, QWidget* field);
/// Scrolls `content` up and down when it does not fit.
QWidget* make_scrolling(QLayout* content);
/// Empties a layout. Its widgets are deleted later, so one of them may be the caller.
void clear_layout(QLayout& layout);

class Card : public QFrame {
public:
    explicit Card(const QString& title = {});

    /// After the title; what is added goes to the right.
    QHBoxLayout& header() { return *header_; }
    QVBoxLayout& body() { return *body_; }

private:
    QHBoxLayout* header_;
    QVBoxLayout* body_;
};

/// Stands in for content that does not exist yet, and says how to get some.
class EmptyState : public QWidget {
public:
    EmptyState(const QString& icon, const QString& title, const QString& advice);

    void set_words(const QString& title, const QString& advice);
    void add_action(QPushButton* button);

private:
    QLabel* title_;
    QLabel* advice_;
    QVBoxLayout* column_;
};

/// Buttons of which one is down, and the widget that it stands for. `look` is "tab" or "segment".
class Switch : public QFrame {
public:
    Switch(const char* look, QStackedLayout& stack);

    QPushButton* add(const QString& words, const char* name, QWidget* content);

private:
    const char* look_;
    QStackedLayout& stack_;
    QHBoxLayout* buttons_ = make_row(2);
};

/// A message across the top of the window. Hidden until it has one.
class Banner : public QFrame {
public:
    Banner(const char* name, Tone tone, QPushButton* action, const QString& icon = "warning");

    void show_message(const QString& message);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    Tone tone_;
    QLabel* message_;
};

} // namespace warproom::desktop
