#include "app/desktop/theme.hpp"

#include <QApplication>
#include <QFile>
#include <QFontDatabase>
#include <QIconEngine>
#include <QPainter>
#include <QPalette>
#include <QPixmapCache>
#include <QProcess>
#include <QSettings>
#include <QSvgRenderer>

namespace warproom::desktop {
namespace {

constexpr Colours light{
    .window = {0xf4, 0xf6, 0xfa},
    .surface = {0xff, 0xff, 0xff},
    .sunken = {0xf6, 0xf8, 0xfb},
    .border = {0xdf, 0xe4, 0xed},
    .text = {0x17, 0x20, 0x33},
    .muted = {0x5a, 0x66, 0x7b},
    .accent = {0x3d, 0x50, 0xd0},
    .accent_fill = {0x43, 0x56, 0xdb},
    .accent_soft = {0xe9, 0xec, 0xfd},
    .good = {0x0a, 0x70, 0x4f},
    .warning = {0x92, 0x54, 0x00},
    .bad = {0xb8, 0x2a, 0x32},
    .rail = {0x15, 0x1c, 0x31},
    .parts = {{{0xe5, 0xa0, 0x25},
               {0x4f, 0x63, 0xe0},
               {0x12, 0xa5, 0x96},
               {0xa3, 0xaf, 0xc3},
               {0xdd, 0xd8, 0xd0}}},
    .series = {{{0x4f, 0x63, 0xe0},
                {0x0e, 0x93, 0x84},
                {0xcf, 0x7c, 0x0c},
                {0xc2, 0x45, 0x8f},
                {0x2b, 0x8f, 0xd1},
                {0x6b, 0x77, 0x8c}}},
};

constexpr Colours dark{
    .window = {0x11, 0x16, 0x23},
    .surface = {0x1a, 0x21, 0x31},
    .sunken = {0x14, 0x1a, 0x28},
    .border = {0x2c, 0x36, 0x4b},
    .text = {0xe7, 0xeb, 0xf3},
    .muted = {0x9a, 0xa6, 0xbb},
    .accent = {0x98, 0xa6, 0xff},
    .accent_fill = {0x4e, 0x61, 0xe4},
    .accent_soft = {0x27, 0x30, 0x57},
    .good = {0x55, 0xd3, 0xa4},
    .warning = {0xf2, 0xbb, 0x5a},
    .bad = {0xff, 0x8d, 0x91},
    .rail = {0x0b, 0x0f, 0x1a},
    .parts = {{{0xf0, 0xb4, 0x4c},
               {0x76, 0x87, 0xf5},
               {0x2d, 0xc4, 0xb2},
               {0x66, 0x74, 0x90},
               {0x42, 0x40, 0x44}}},
    .series = {{{0x86, 0x96, 0xff},
                {0x2d, 0xc4, 0xb2},
                {0xf0, 0xb4, 0x4c},
                {0xee, 0x7f, 0xbd},
                {0x62, 0xbc, 0xf5},
                {0xa9, 0xb4, 0xc7}}},
};

const Colours* current = &light;

QByteArray resource(const QString& name) {
    QFile file(":/" + name);
    return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
}

class ThemedIcon : public QIconEngine {
public:
    ThemedIcon(QString name, Tone tone) : name_(std::move(name)), tone_(tone) {}

    QIconEngine* clone() const override { return new ThemedIcon(name_, tone_); }

    void paint(QPainter* painter, const QRect& rect, QIcon::Mode mode, QIcon::State state) override {
        const int side = std::min(rect.width(), rect.height());
        const int pixels = qRound(side * painter->device()->devicePixelRatioF());
        const QRect square(rect.x() + (rect.width() - side) / 2, rect.y() + (rect.height() - side) / 2, side,
                           side);
        painter->drawPixmap(square, pixmap({pixels, pixels}, mode, state));
    }

    QPixmap pixmap(const QSize& size, QIcon::Mode mode, QIcon::State state) override {
        const Tone lit = tone_ == Tone::on_rail && state == QIcon::On ? Tone::on_fill : tone_;
        const QString ink = colour(mode == QIcon::Disabled ? Tone::neutral : lit).name();
        const QString key = QString("%1 %2 %3 %4").arg(name_, ink).arg(size.width()).arg(size.height());
        QPixmap result;
        if (size.isEmpty() || QPixmapCache::find(key, &result)) {
            return result;
        }
        result = QPixmap(size);
        result.fill(Qt::transparent);
        QSvgRenderer drawing(resource("icons/" + name_ + ".svg").replace("currentColor", ink.toLatin1()));
        // A wider size leaves its spare room on the right, between the icon and a button's text.
        const double side = std::min(size.width(), size.height());
        QPainter painter(&result);
        drawing.render(&painter, QRectF(0, 0, side, side));
        painter.end();
        QPixmapCache::insert(key, result);
        return result;
    }

private:
    QString name_;
    Tone tone_;
};

// Qt 6.4 takes its palette from KDE, but does not know of GNOME's dark style.
bool gnome_prefers_dark() {
    if (!qEnvironmentVariable("XDG_CURRENT_DESKTOP").contains("GNOME")) {
        return false;
    }
    QProcess query;
    query.start("gsettings", {"get", "org.gnome.desktop.interface", "color-scheme"});
    return query.waitForFinished(500) && query.readAllStandardOutput().contains("dark");
}

bool system_is_dark() {
    return QApplication::palette().color(QPalette::Window).lightness() < 128 ||
           qEnvironmentVariable("GTK_THEME").contains("dark", Qt::CaseInsensitive) || gnome_prefers_dark();
}

QPalette make_palette(const Colours& theme) {
    QPalette palette(theme.surface, theme.window);
    for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::ToolTipText,
                            QPalette::HighlightedText}) {
        palette.setColor(role, theme.text);
        palette.setColor(QPalette::Disabled, role, theme.muted);
    }
    palette.setColor(QPalette::Base, theme.surface);
    palette.setColor(QPalette::AlternateBase, theme.sunken);
    palette.setColor(QPalette::ToolTipBase, theme.surface);
    palette.setColor(QPalette::Highlight, theme.accent_soft);
    palette.setColor(QPalette::PlaceholderText, theme.muted);
    palette.setColor(QPalette::Link, theme.accent);
    return palette;
}

QString make_style_sheet(const Colours& theme) {
    // A name comes before any that is its beginning.
    const std::initializer_list<std::pair<const char*, QColor>> names{
        {"@accent_hover", theme.accent_fill.darker(115)},
        {"@accent_fill", theme.accent_fill},
        {"@accent_soft", theme.accent_soft},
        {"@accent", theme.accent},
        {"@window", theme.window},
        {"@surface", theme.surface},
        {"@sunken", theme.sunken},
        {"@border", theme.border},
        {"@text", theme.text},
        {"@muted", theme.muted},
        {"@bad", theme.bad},
        {"@rail", theme.rail},
        {"@on_rail", colour(Tone::on_rail)},
    };
    QString sheet = QString::fromUtf8(resource("style/desktop.qss"));
    for (const auto& [name, value] : names) {
        sheet.replace(name, value.name());
    }
    return sheet;
}

QString settings_file(const Home& home) {
    return QFile::decodeName((home.settings_folder() / "desktop.ini").c_str());
}

constexpr std::array choice_names{"system", "light", "dark"};

} // namespace

void apply_theme(ThemeChoice choice) {
    // Asked once, before our own palette hides the system's.
    static const bool starts_dark = system_is_dark();
    if (qApp->styleSheet().isEmpty()) {
        QApplication::setStyle("Fusion");
        QFont font = QApplication::font();
        if (QFontDatabase::hasFamily("Inter")) {
            font.setFamily("Inter");
        }
        font.setPointSizeF(10);
        QApplication::setFont(font);
    }
    current = choice == ThemeChoice::dark || (choice == ThemeChoice::system && starts_dark) ? &dark : &light;
    QApplication::setPalette(make_palette(*current));
    qApp->setStyleSheet(make_style_sheet(*current));
}

ThemeChoice remembered_theme(const Home& home) {
    const QString name = QSettings(settings_file(home), QSettings::IniFormat).value("theme").toString();
    for (std::size_t index = 0; index < choice_names.size(); ++index) {
        if (name == choice_names.at(index)) {
            return static_cast<ThemeChoice>(index);
        }
    }
    return ThemeChoice::system;
}

void remember_theme(const Home& home, ThemeChoice choice) {
    QSettings(settings_file(home), QSettings::IniFormat)
        .setValue("theme", choice_names.at(static_cast<std::size_t>(choice)));
}

const Colours& paper_colours() {
    return light;
}

const Colours& colours() {
    return *current;
}

QColor colour(Tone tone) {
    switch (tone) {
    case Tone::accent:
        return current->accent;
    case Tone::good:
        return current->good;
    case Tone::warning:
        return current->warning;
    case Tone::bad:
        return current->bad;
    case Tone::on_fill:
        return Qt::white;
    case Tone::on_rail:
        return {0xa9, 0xb4, 0xcc};
    case Tone::neutral:
        break;
    }
    return current->muted;
}

QIcon themed_icon(const QString& name, Tone tone) {
    return QIcon(new ThemedIcon(name, tone));
}

QFont small_font() {
    QFont font = QApplication::font();
    font.setPointSizeF(9);
    return font;
}

} // namespace warproom::desktop
