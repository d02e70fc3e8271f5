#pragma once

#include "server/hub/coursework/marker.hpp"

namespace warproom {

/// The routes by which a student gets an exercise, saves work and hands it in.
class Students {
public:
    Students(const HubCore& core, Shelf& shelf, Marker& marker)
        : core_(core), shelf_(shelf), store_(shelf.store()), marker_(marker) {}

    api::MyExercises handle(const api::ListMyExercises& request, const Caller& caller);
    api::Handout handle(const api::GetHandout& request, const Caller& caller);
    api::SavedWork handle(const api::GetWork& request, const Caller& caller);
    api::SavedWork handle(const api::SaveWork& request, const Caller& caller);
    api::Done handle(const api::ReportCheck& request, const Caller& caller);
    api::Receipt handle(const api::Submit& request, const Caller& caller);
    api::Attempts handle(const api::ListAttempts& request, const Caller& caller);
    api::OpenedSubmission handle(const api::OpenSubmission& request, const Caller& caller);

private:
    /// A release, as it is for one caller at one PC.
    struct Standing {
        Release release;
        Terms terms;
        std::optional<MachineId> pc;
        Access access = Access::open;
        bool is_teacher = false;
        Timestamp hidden_before = 0; ///< during an exam, its start
    };

    std::vector<Standing> standings(const Caller& caller, const std::optional<std::string>& voucher);
    /// Throws Failure (not_found).
    Standing standing(ReleaseId id, const Caller& caller, const std::optional<std::string>& voucher);
    /// As `standing`, but forbidden unless it may be read here and now.
    Standing readable(ReleaseId id, const Caller& caller, const std::optional<std::string>& voucher);
    std::optional<std::string> reason_for(const Standing& standing) const;
    api::Attempts attempts_of(const Release& release, PersonId person, Timestamp since);
    Submission as_it_stands(const Release& release, const Submission& submission);
    api::SavedWork last_saved(const Standing& standing, PersonId person);

    const HubCore& core_;
    Shelf& shelf_;
    CourseworkStore& store_;
    Marker& marker_;
};

} // namespace warproom
