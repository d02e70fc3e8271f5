#pragma once

#include "app/desktop/lab_link.hpp"
#include "core/lab/coursework/records.hpp"

class QWidget;

namespace warproom::desktop {

/// Through `warproom exercise release`, which first proves the exercise. With `earlier`, it is that one's
/// next version, on the same terms.
void release_exercise(LabLink& link, const std::optional<Release>& earlier, QWidget* parent,
                      const std::function<void(ReleaseId)>& then);

/// Those of one section at a time, or of all.
void edit_terms(LabLink& link, const Release& release, QWidget* parent);

} // namespace warproom::desktop
