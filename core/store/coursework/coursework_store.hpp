#pragma once

#include "core/protocol/coursework/routes.hpp"
#include "core/store/store.hpp"

namespace warproom {

struct NewSubmission {
    ReleaseId release{};
    PersonId person{};
    Timestamp time = 0;
    std::string key;
    std::string digest;
    std::optional<MachineId> machine;
};

/// A submission that is to be marked.
struct MarkingRequest {
    SubmissionId id{};
    ReleaseId release{};
    PersonId person{};
    std::optional<MachineId> machine;
    int asked = 0; ///< how often its marking has been asked for
};

/// The tables of releases, work and marks. All but checks and markings, which can be made again, is on the
/// disk when a call returns. Throws as Store does.
class CourseworkStore {
public:
    explicit CourseworkStore(Store& store) : store_(store), database_(store.database()) {}

    /// Oldest first.
    std::vector<Release> releases();
    /// Without those of archived terms.
    std::vector<Release> present_releases();
    std::optional<Release> find_release(ReleaseId id);
    /// Adds the release, or with an id its next version. Its extensions and counts are not stored.
    ReleaseId save_version(const Release& release, const Files& files);
    Files release_files(const Release& release);
    /// With none, it is withdrawn and keeps those that it had.
    void save_terms(ReleaseId id, const std::vector<Terms>& terms);
    void save_extension(ReleaseId id, PersonId person, const std::optional<Extension>& extension);
    /// The courses that the person takes, each with their section.
    std::map<CourseId, std::optional<std::string>> sections_of(PersonId person);
    /// Of a removed person too.
    std::string login_of(PersonId person);

    /// The latest revision, without its files.
    api::SavedWork last_saved(ReleaseId id, PersonId person);
    std::optional<api::SavedWork> saved_work(ReleaseId id, PersonId person, int revision);
    /// Only the last few revisions are kept.
    void save_work(ReleaseId id, PersonId person, const api::SavedWork& work);
    void save_check(ReleaseId id, PersonId person, const Outline& outline);
    std::map<PersonId, Outline> checks(ReleaseId id);

    SubmissionId add_submission(const NewSubmission& submission, const Files& files);
    std::optional<SubmissionId> find_submission(ReleaseId id, PersonId person, const std::string& key);
    std::optional<Submission> find_submission(SubmissionId id);
    /// Oldest first.
    std::vector<Submission> submissions(ReleaseId id, std::optional<PersonId> person);
    Files submission_files(SubmissionId id);
    std::optional<Marking> marking(SubmissionId id);
    std::optional<Outline> outline(SubmissionId id);

    /// Each student's latest attempt comes before anyone's earlier ones, and new work before re-marking.
    std::vector<MarkingRequest> unmarked();
    /// Returns how many submissions that is.
    int ask_for_marking(ReleaseId id, std::optional<PersonId> person);
    /// False, changing nothing, if it has been asked for again since, or is gone.
    bool save_marking(const MarkingRequest& request, const Marking& marking);
    /// In whose name marking runs are recorded. Nobody can sign in as it, and no list shows it.
    Person marking_person();

    void save_override(ReleaseId id, PersonId person, const std::optional<Override>& given);
    std::optional<Override> override_of(ReleaseId id, PersonId person);

    /// The JSON of an api::PersonalCoursework.
    std::string export_person(PersonId person);
    void erase_person(PersonId person);

private:
    Store& store_;
    Database& database_;
};

} // namespace warproom
