#include "app/desktop/widgets/parts.hpp"

#include <QHelpEvent>
#include <QPainter>
#include <QScrollArea>
#include <QScrollBar>
#include <QStackedLayout>
#include <QToolTip>

namespace warproom::desktop {
namespace {

class Line : public QLabel {
public:
    QSize minimumSizeHint() const override { return {0, QLabel::minimumSizeHint().height()}; }
    QSize sizeHint() const override {
        const QSize whole = QLabel::sizeHint();
        return {std::min(whole.width(), 280), whole.height()};
    }

protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        QPainter painter(this);
        painter.setPen(palette().color(foregroundRole()));
        painter.drawText(rect(), Qt::AlignLeft | Qt::AlignVCenter | Qt::TextSingleLine, shown());
    }

    bool event(QEvent* event) override {
        if (event->type() == QEvent::ToolTip && shown() != text()) {
            QToolTip::showText(static_cast<QHelpEvent*>(event)->globalPos(), plain_tooltip(text()), this);
            return true;
        }
        return QLabel::event(event);
    }

private:
    QString shown() const { return fontMetrics().elidedText(text(), Qt::ElideRight, width() + 1); }
};

class Picture : public QWidget {
public:
    explicit Picture(QIcon icon) : icon_(std::move(icon)) {}

protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        QPainter painter(this);
        icon_.paint(&painter, rect());
    }

private:
    QIcon icon_;
};

/// Tab stops here only when there is something to scroll with the arrows.
class Scrolling : public QScrollArea {
public:
    Scrolling() {
        setFocusPolicy(Qt::NoFocus);
        connect(verticalScrollBar(), &QScrollBar::rangeChanged, this,
                [this](int /*least*/, int most) { setFocusPolicy(most > 0 ? Qt::TabFocus : Qt::NoFocus); });
    }

protected:
    // It is named after the card, tab or dialog that holds it.
    void showEvent(QShowEvent* event) override {
        for (const QWidget* around = parentWidget(); around != nullptr && accessibleName().isEmpty();
             around = around->parentWidget()) {
            setAccessibleName(around->isWindow() ? around->windowTitle() : around->accessibleName());
        }
        QScrollArea::showEvent(event);
    }
};

QLabel* dress(QLabel* label, const QString& words, const char* look) {
    label->setTextFormat(Qt::PlainText);
    label->setProperty("look", look);
    label->setText(words);
    return label;
}

template <class Layout>
Layout* make_layout(int spacing, QWidget* parent) {
    auto* layout = new Layout(parent);
    layout->setContentsMargins(0, 0, 0, 0);
    layout->setSpacing(spacing);
    return layout;
}

} // namespace

QLabel* make_label(const QString& words, const char* look) {
    return dress(new QLabel, words, look);
}

QLabel* make_line(const QString& words, const char* look) {
    return dress(new Line, words, look);
}

QLabel* make_paragraph(const QString& words, const char* look) {
    QLabel* label = make_label(words, look);
    label->setWordWrap(true);
    label->setMinimumWidth(1); // or one long word widens the window
    return label;
}

QWidget* make_picture(const QIcon& icon, int side) {
    auto* picture = new Picture(icon);
    picture->setFixedSize(side, side);
    return picture;
}

QPushButton* make_button(const QString& words, const char* name, const char* look, const QString& icon) {
    auto* button = new QPushButton(words);
    button->setObjectName(name);
    button->setProperty("look", look);
    button->setCursor(Qt::PointingHandCursor);
    button->setFocusPolicy(Qt::TabFocus); // the focus ring is for the keyboard
    button->setAutoDefault(true);         // Enter presses it, as Space does
    if (!icon.isEmpty()) {
        const QByteArray kind(look);
        const bool filled = kind == "primary" || kind == "hero";
        const Tone unfilled = kind == "quiet" ? Tone::accent : Tone::neutral;
        button->setIcon(themed_icon(icon, filled ? Tone::on_fill : unfilled));
        button->setIconSize({words.isEmpty() ? 16 : 19, 16});
    }
    return button;
}

QHBoxLayout* make_row(int spacing, QWidget* parent) {
    return make_layout<QHBoxLayout>(spacing, parent);
}

QVBoxLayout* make_column(int spacing, QWidget* parent) {
    return make_layout<QVBoxLayout>(spacing, parent);
}

QLayout* make_field(const QString& caption, QWidget* field) {
    field->setAccessibleName(caption);
    auto* column = make_column(space::tight);
    column->addWidget(make_label(caption, "caption"));
    column->addWidget(field);
    return column;
}

QWidget* make_scrolling(QLayout* content) {
    auto* inside = new QWidget;
    inside->setObjectName("scrolled");
    inside->setLayout(content);
    auto* area = new Scrolling;
    area->setWidget(inside);
    area->setWidgetResizable(true);
    area->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    return area;
}

void clear_layout(QLayout& layout) {
    while (QLayoutItem* item = layout.takeAt(0)) {
        if (QWidget* widget = item->widget()) {
            widget->hide();
            widget->deleteLater();
        } else if (QLayout* inner = item->layout()) {
            clear_layout(*inner);
        }
        delete item;
    }
}

Card::Card(const QString& title) : header_(make_row(space::small)), body_(make_column(space::medium, this)) {
    setProperty("look", "card");
    body_->setContentsMargins(space::large, space::large - 2, space::large, space::large - 2);
    body_->addLayout(header_);
    if (!title.isEmpty()) {
        setAccessibleName(title);
        header_->addWidget(make_label(title, "heading"));
        header_->addStretch();
    }
}

EmptyState::EmptyState(const QString& icon, const QString& title, const QString& advice)
    : title_(make_paragraph(title, "strong")), advice_(make_paragraph(advice)),
      column_(make_column(space::small - 2, this)) {
    title_->setAlignment(Qt::AlignCenter);
    advice_->setAlignment(Qt::AlignHCenter | Qt::AlignTop);
    column_->setContentsMargins(space::page, space::small, space::page, space::small);
    column_->addStretch();
    column_->addWidget(make_picture(themed_icon(icon), 28), 0, Qt::AlignHCenter);
    column_->addWidget(title_);
    column_->addWidget(advice_);
    column_->addStretch();
}

void EmptyState::set_words(const QString& title, const QString& advice) {
    title_->setText(title);
    advice_->setText(advice);
}

void EmptyState::add_action(QPushButton* button) {
    column_->insertSpacing(column_->count() - 1, space::small);
    column_->insertWidget(column_->count() - 1, button, 0, Qt::AlignHCenter);
}

Switch::Switch(const char* look, QStackedLayout& stack) : look_(look), stack_(stack) {
    setProperty("look", QString(look) + 's');
    auto* row = make_row(0, this);
    row->addLayout(buttons_);
    row->addStretch();
}

QPushButton* Switch::add(const QString& words, const char* name, QWidget* content) {
    QPushButton* button = make_button(words, name, look_);
    button->setCheckable(true);
    button->setChecked(stack_.count() == 0);
    buttons_->addWidget(button);
    const int place = stack_.addWidget(content);
    if (content->accessibleName().isEmpty()) {
        content->setAccessibleName(words);
    }
    // Not an exclusive group, in which Tab would reach only the button that is down.
    connect(button, &QPushButton::clicked, this, [this, button, place] {
        stack_.setCurrentIndex(place);
        button->setChecked(true);
    });
    connect(&stack_, &QStackedLayout::currentChanged, button,
            [button, place](int current) { button->setChecked(current == place); });
    return button;
}

Banner::Banner(const char* name, Tone tone, QPushButton* action, const QString& icon)
    : tone_(tone), message_(make_paragraph({}, "")) {
    setObjectName(name);
    auto* row = make_row(space::medium, this);
    row->setContentsMargins(space::page, space::small, space::page, space::small);
    row->addWidget(make_picture(themed_icon(icon, tone), 20));
    row->addWidget(message_, 1);
    row->addWidget(action);
    hide();
}

void Banner::show_message(const QString& message) {
    message_->setText(message);
    setAccessibleName(message);
    show();
}

void Banner::paintEvent(QPaintEvent* /*event*/) {
    QColor wash = colour(tone_);
    wash.setAlpha(34);
    QPainter painter(this);
    painter.fillRect(rect(), wash);
    painter.fillRect(0, height() - 1, width(), 1, wash);
}

} // namespace warproom::desktop
