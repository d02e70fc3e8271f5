#pragma once

#include "core/home/home.hpp"

#include <QColor>
#include <QIcon>

#include <array>

namespace warproom::desktop {

/// The style sheet names these as `@surface`, `@muted` and so on.
struct Colours {
    QColor window;
    QColor surface;
    QColor sunken;
    QColor border;
    QColor text;
    QColor muted;
    QColor accent;      ///< for text and lines
    QColor accent_fill; ///< under white text
    QColor accent_soft;
    QColor good;
    QColor warning;
    QColor bad;
    QColor rail;                  ///< the side navigation, which is dark in both themes
    std::array<QColor, 5> parts;  ///< a run's queue, forwarding, device, host and unmeasured time
    std::array<QColor, 6> series; ///< one for each line of a chart
};

/// What a colour is for; the theme says which colour that is.
enum class Tone { neutral, accent, good, warning, bad, on_fill, on_rail };

enum class ThemeChoice { system, light, dark };

/// Restyles the whole application. Every widget then gets a QEvent::StyleChange.
void apply_theme(ThemeChoice choice);
ThemeChoice remembered_theme(const Home& home);
void remember_theme(const Home& home, ThemeChoice choice);

const Colours& colours();
/// The light theme's, for what is saved or printed.
const Colours& paper_colours();
QColor colour(Tone tone);

/// resources/icons/`name`.svg, in the colour that `tone` has whenever it is painted.
QIcon themed_icon(const QString& name, Tone tone = Tone::neutral);

/// For text that is painted rather than styled: badges and axis labels.
QFont small_font();

} // namespace warproom::desktop
