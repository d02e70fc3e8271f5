#pragma once

#include "app/desktop/lab_link.hpp"

class QWidget;

namespace warproom::desktop {

/// Asks for a roster's file, shows what importing it would change, and imports it. `course` is suggested.
/// `then` gets the name of the course.
void import_roster(LabLink& link, const QString& course, QWidget* parent,
                   const std::function<void(const std::string&)>& then);

} // namespace warproom::desktop
