#pragma once

#include "core/store/coursework/coursework_store.hpp"
#include "server/hub/hub_part.hpp"

namespace warproom {

/// The releases, their exercises, and what each is to a caller.
class Shelf {
public:
    explicit Shelf(const HubCore& core) : core_(core), store_(core.store) {}

    CourseworkStore& store() { return store_; }

    /// In the embedded lab, the first call releases the bundled course.
    std::vector<Release> releases();
    std::shared_ptr<const Exercise> exercise_of(const Release& release);
    /// Makes `files` the release's next version, unless they are its present one. Submissions are marked
    /// again if that could change their results.
    ReleaseId put(Release release, const Files& files);

    bool is_taught_by(const Release& release, const Caller& caller);
    /// Throws Failure (not_found) unless the caller teaches it.
    Release taught_release(ReleaseId id, const Caller& caller);
    /// Empty unless they are a student of a section that it goes to.
    std::optional<Terms> terms_of(const Release& release, PersonId person);
    /// With `attempts` of theirs, whose lateness it fills in.
    Mark mark_of(const Release& release, PersonId person, std::vector<Submission>& attempts);

    /// To them and their instructors.
    void announce_work_of(PersonId person);

private:
    struct Cached {
        int version = 0;
        std::shared_ptr<const Exercise> exercise;
    };

    void release_bundled_course();

    const HubCore& core_;
    CourseworkStore store_;
    std::map<ReleaseId, Cached> exercises_;
    bool has_bundled_course_ = false;
};

Failure no_such_release(ReleaseId id);

} // namespace warproom
