#pragma once

// Who may do an exercise when, and what may be handed in. Each check throws Failure (bad_input).

#include "core/lab/coursework/records.hpp"

namespace warproom {

inline constexpr std::size_t most_work_bytes = std::size_t{2} << 20U;
inline constexpr std::size_t most_work_files = 200;
inline constexpr std::size_t most_release_bytes = std::size_t{12} << 20U;
inline constexpr int most_attempts = 200;

/// A student's files.
void check_work_files(const Files& work);
/// An instructor's folder.
void check_release_size(const Files& files);
void check_terms(const std::vector<Terms>& terms);
void check_extension(const Extension& extension);

/// A student's own, with their extension, and with an exam's `closes` filled in. Empty if the release does
/// not go to their section.
std::optional<Terms> terms_for(const Release& release, PersonId person,
                               const std::optional<std::string>& section);

/// Whether these are the terms of an exam that is under way.
bool is_sitting(const Terms& own, Timestamp now);

/// `sits_exam` is whether the student is sitting any exam.
Access access_to(const Release& release, const Terms& own, std::optional<MachineId> pc, bool sits_exam,
                 Timestamp now);

/// "Fri 5 Feb 2027 17:00 CET". Like `parse_deadline`, it sets TZ for a moment.
std::string format_deadline(Timestamp time, const std::string& zone);

enum class DayEdge { start, end };
/// "2027-02-05 17:00" by the zone's clocks, or with Z or an offset. A date alone means that edge of the day.
Timestamp parse_deadline(const std::string& text, const std::string& zone, DayEdge edge);

} // namespace warproom
