#include "server/hub/coursework/students.hpp"

#include "core/failure/require.hpp"
#include "core/formats/exercise_files.hpp"
#include "core/lab/coursework/marks.hpp"
#include "core/lab/coursework/terms.hpp"
#include "core/protocol/secret.hpp"
#include "server/hub/assignments.hpp"
#include "server/hub/clocks.hpp"

#include <algorithm>

namespace warproom {
namespace {

/// Of what sha256sum prints for the files in the order of their paths, so that anyone can check a receipt.
std::string digest_of(const Files& files) {
    std::string listing;
    for (const auto& [path, content] : files) {
        listing.append(sha256_hex(content)).append("  ").append(path).append("\n");
    }
    return sha256_hex(listing);
}

void check_submission(const Exercise& exercise, const Files& work) {
    require(!work.empty(), "There are no files to hand in. Name the folder that holds your work.");
    const Files program = program_files(exercise, work);
    for (const std::string& source : exercise.sources) {
        if (!program.contains(source)) {
            throw Failure(Cause::bad_input, "The work has no " + source + ", which the exercise compiles. " +
                                                "`warproom exercise get` brings it back.");
        }
    }
}

} // namespace

std::vector<Students::Standing> Students::standings(const Caller& caller,
                                                    const std::optional<std::string>& voucher) {
    const Timestamp now = time_now();
    const auto pc = core_.fleet.vouched_pc(voucher, now);
    std::vector<Standing> all;
    bool sits_exam = false;
    for (Release& release : shelf_.releases()) {
        if (release.withdrawn) {
            continue;
        }
        const auto own = shelf_.terms_of(release, caller.person->id);
        if (shelf_.is_taught_by(release, caller)) {
            const Terms terms = own.value_or(release.terms.front());
            all.push_back({.release = std::move(release), .terms = terms, .pc = pc, .is_teacher = true});
        } else if (own) {
            sits_exam = sits_exam || is_sitting(*own, now);
            all.push_back({std::move(release), *own, pc});
        }
    }
    for (Standing& one : all) {
        if (!one.is_teacher) {
            one.access = access_to(one.release, one.terms, pc, sits_exam, now);
            one.hidden_before = is_sitting(one.terms, now) ? *one.terms.opens : sits_exam ? now : 0;
        }
    }
    return all;
}

Students::Standing Students::standing(ReleaseId id, const Caller& caller,
                                      const std::optional<std::string>& voucher) {
    for (Standing& one : standings(caller, voucher)) {
        if (one.release.id == id) {
            return std::move(one);
        }
    }
    return {.release = shelf_.taught_release(id, caller), .is_teacher = true}; // it may be withdrawn
}

Students::Standing Students::readable(ReleaseId id, const Caller& caller,
                                      const std::optional<std::string>& voucher) {
    Standing found = standing(id, caller, voucher);
    if (found.access != Access::open && found.access != Access::closed) {
        throw Failure(Cause::forbidden, *reason_for(found));
    }
    return found;
}

std::optional<std::string> Students::reason_for(const Standing& standing) const {
    const std::string name = "'" + standing.release.exercise + "'";
    const auto when = [this](Timestamp time) { return format_deadline(time, core_.assignments.time_zone()); };
    switch (standing.access) {
    case Access::not_yet:
        return name + " opens on " + when(*standing.terms.opens) + ". Come back then.";
    case Access::closed:
        return name + " closed on " + when(*standing.terms.closes) +
               ". Ask your instructor for an extension.";
    case Access::other_pc:
        return name + " is an exam, and this is not one of its PCs. Ask your instructor where to sit.";
    case Access::exam_only:
        return name + " is hidden while you sit an exam. It comes back when that ends.";
    default:
        return std::nullopt;
    }
}

api::Attempts Students::attempts_of(const Release& release, PersonId person, Timestamp since) {
    api::Attempts attempts{store_.submissions(release.id, person)};
    std::erase_if(attempts.submissions, [since](const Submission& one) { return one.time < since; });
    marker_.describe(attempts.submissions);
    attempts.mark = shelf_.mark_of(release, person, attempts.submissions);
    return attempts;
}

Submission Students::as_it_stands(const Release& release, const Submission& submission) {
    std::vector<Submission> one{submission};
    marker_.describe(one);
    shelf_.mark_of(release, submission.person, one);
    return one.front();
}

api::SavedWork Students::last_saved(const Standing& standing, PersonId person) {
    const api::SavedWork last = store_.last_saved(standing.release.id, person);
    return last.time >= standing.hidden_before ? last : api::SavedWork();
}

api::MyExercises Students::handle(const api::ListMyExercises& request, const Caller& caller) {
    const PersonId person = caller.person->id;
    api::MyExercises mine{.now = time_now(), .time_zone = core_.assignments.time_zone()};
    for (const Standing& one : standings(caller, request.voucher)) {
        const Release& release = one.release;
        api::MyExercise listed{.release = release.id,
                               .id = release.exercise,
                               .title = release.title,
                               .course = release.course_name,
                               .version = release.version,
                               .opens = one.terms.opens,
                               .due = one.terms.due,
                               .closes = one.terms.closes,
                               .late_percent = one.terms.late_percent,
                               .exam = one.terms.is_exam(),
                               .extended =
                                   std::ranges::count(release.extensions, person, &Extension::person) > 0,
                               .access = one.access,
                               .reason = reason_for(one),
                               .mark = {.possible = release.possible},
                               .saved = last_saved(one, person).time};
        if (one.access != Access::exam_only) {
            listed.mark = attempts_of(release, person, one.hidden_before).mark;
        }
        mine.exercises.push_back(std::move(listed));
    }
    return mine;
}

api::Handout Students::handle(const api::GetHandout& request, const Caller& caller) {
    const Release release = readable(request.id, caller, request.voucher).release;
    const auto exercise = shelf_.exercise_of(release);
    api::Handout handout{release.version, exercise->brief, handout_files(*exercise)};
    for (const auto& [path, content] : exercise->starter) {
        handout.starter.push_back(path);
    }
    return handout;
}

api::SavedWork Students::handle(const api::GetWork& request, const Caller& caller) {
    const Standing own = readable(request.id, caller, request.voucher);
    const int last = last_saved(own, caller.person->id).revision;
    const auto work = store_.saved_work(request.id, caller.person->id, request.revision.value_or(last));
    if (work && work->time >= own.hidden_before) {
        return *work;
    }
    if (request.revision) {
        throw Failure(Cause::not_found,
                      "The hub has no revision " + std::to_string(*request.revision) + " of your work. " +
                          (last == 0
                               ? "None is saved."
                               : "It keeps the last 20, and the latest is " + std::to_string(last) + "."));
    }
    return {};
}

api::SavedWork Students::handle(const api::SaveWork& request, const Caller& caller) {
    const PersonId person = caller.person->id;
    const Standing own = readable(request.id, caller, request.voucher);
    check_work_files(request.files);
    if (request.base != last_saved(own, person).revision) {
        throw Failure(Cause::conflict, "Your work has meanwhile been saved from another folder. "
                                       "`warproom exercise save` brings the two together.");
    }
    api::SavedWork work{store_.last_saved(request.id, person).revision + 1, time_now(), request.files};
    store_.save_work(request.id, person, work);
    core_.announce_to(api::Change::exercises, {person});
    work.files.clear();
    return work;
}

api::Done Students::handle(const api::ReportCheck& request, const Caller& caller) {
    const Release release = readable(request.id, caller, request.voucher).release;
    std::vector<TestVerdict> verdicts;
    for (const TestSummary& test : release.tests) {
        const auto told = std::ranges::find(request.tests, test.name, &TestVerdict::name);
        if (!test.hidden && told != request.tests.end()) {
            verdicts.push_back(*told);
        }
    }
    store_.save_check(release.id, caller.person->id,
                      outline_of(time_now(), request.compiler_errors, verdicts));
    shelf_.announce_work_of(caller.person->id);
    return {};
}

api::Receipt Students::handle(const api::Submit& request, const Caller& caller) {
    const PersonId person = caller.person->id;
    require(!request.key.empty() && request.key.size() <= 200, "The field 'key' must hold 1 to 200 bytes.");
    const Standing own = standing(request.id, caller, request.voucher);
    check_work_files(request.files);
    const std::string digest = digest_of(request.files);

    // A retry gets its receipt even if the exercise has closed meanwhile.
    const std::vector<Submission> earlier = store_.submissions(request.id, person);
    if (const auto id = store_.find_submission(request.id, person, request.key)) {
        const Submission& same = *std::ranges::find(earlier, *id, &Submission::id);
        require(same.digest == digest,
                "Other files were handed in with this 'key'. Give each attempt its own.");
        return {as_it_stands(own.release, same), true};
    }
    if (!earlier.empty() && earlier.back().digest == digest && earlier.back().time >= own.hidden_before) {
        return {as_it_stands(own.release, earlier.back()), true};
    }

    if (own.access != Access::open) {
        throw Failure(Cause::forbidden, *reason_for(own));
    }
    if (std::ssize(earlier) >= most_attempts) {
        throw Failure(Cause::conflict, "You have handed this in " + std::to_string(most_attempts) +
                                           " times, which is the most that one may. Ask your instructor.");
    }
    check_submission(*shelf_.exercise_of(own.release), request.files);
    const SubmissionId id =
        store_.add_submission({request.id, person, time_now(), request.key, digest, own.pc}, request.files);
    shelf_.announce_work_of(person);
    marker_.wake();
    return {as_it_stands(own.release, *store_.find_submission(id))};
}

api::Attempts Students::handle(const api::ListAttempts& request, const Caller& caller) {
    if (request.person && request.person != caller.person->id) {
        return attempts_of(shelf_.taught_release(request.id, caller), *request.person, 0);
    }
    const Standing own = standing(request.id, caller, request.voucher);
    if (own.access == Access::exam_only) {
        throw Failure(Cause::forbidden, *reason_for(own));
    }
    return attempts_of(own.release, caller.person->id, own.hidden_before);
}

api::OpenedSubmission Students::handle(const api::OpenSubmission& request, const Caller& caller) {
    const auto found = store_.find_submission(request.id);
    const auto unknown = [&] {
        return Failure(Cause::not_found,
                       "You have no submission with the id " + std::to_string(number(request.id)) + ".");
    };
    if (!found || (found->person != caller.person->id &&
                   !shelf_.is_taught_by(*store_.find_release(found->release), caller))) {
        throw unknown();
    }
    const Standing own = readable(found->release, caller, request.voucher);
    if (found->time < own.hidden_before) {
        throw unknown();
    }
    api::OpenedSubmission opened{as_it_stands(own.release, *found), store_.login_of(found->person),
                                 store_.submission_files(found->id), store_.marking(found->id)};
    // The embedded lab's owner is its admin, but a student of the bundled course.
    if (opened.marking && (!own.is_teacher || own.release.course_name.empty())) {
        opened.marking = as_student_sees(std::move(*opened.marking));
    }
    return opened;
}

} // namespace warproom
