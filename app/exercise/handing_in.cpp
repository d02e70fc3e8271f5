// A student's commands, but for `check`.

#include "app/exercise/catalogue.hpp"
#include "app/exercise/commands.hpp"
#include "app/exercise/report.hpp"
#include "app/exercise/work_folder.hpp"
#include "core/lab/coursework/marks.hpp"
#include "core/lab/coursework/terms.hpp"
#include "core/protocol/secret.hpp"

#include <algorithm>
#include <thread>

namespace warproom::exercise {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using cli::JsonObject;
using cli::print;
using cli::say;

bool list_bundled(const Options& options) {
    std::vector<JsonObject> objects;
    std::vector<cli::Row> rows;
    for (const Listing& listing : BundledCourse::list()) {
        objects.push_back(JsonObject().add("id", listing.id).add("title", listing.title));
        rows.push_back({listing.id, listing.title});
    }
    options.json ? print(JsonObject().add("exercises", objects).text())
                 : cli::print_table({"ID", "TITLE"}, rows, "There are no exercises.");
    return true;
}

std::string notes_on(const api::MyExercise& one, const std::string& zone) {
    std::vector<std::string> notes;
    const auto note = [&](bool holds, const std::string& text) { holds ? notes.push_back(text) : void(); };
    note(one.exam, one.access == Access::other_pc ? "exam, on other PCs" : "exam");
    note(one.access == Access::not_yet, "opens " + format_deadline(one.opens.value_or(0), zone));
    note(one.access == Access::closed, "closed");
    note(one.access == Access::exam_only, "hidden during your exam");
    note(one.extended, "extended");
    note(one.late_percent > 0, "late: " + format_points(one.late_percent) + "% off a day");
    std::string text;
    for (const std::string& part : notes) {
        text += (text.empty() ? "" : "; ") + part;
    }
    return text;
}

void check_place(const Path& place, const std::string& id) {
    if (is_whole_exercise(place)) {
        throw Failure(Cause::conflict, place.string() + " is an instructor's folder. Name another one.");
    }
    if (const auto other = exercise_id_in(place); other && other != id) {
        throw Failure(Cause::conflict,
                      place.string() + " holds the exercise '" + *other + "'. Name another folder.");
    }
}

JsonObject json_of(const std::string& id, const Path& folder, const Changes& changes) {
    for (const std::string& note : changes.notes) {
        say(note);
    }
    return JsonObject()
        .add("id", id)
        .add("folder", fs::absolute(folder).string())
        .add("written", changes.written)
        .add("kept", changes.kept)
        .add("copies", changes.copies);
}

void print_next_steps(const std::string& title, const Path& place, const std::vector<std::string>& starter) {
    print(title + " is in " + place.string() + ". Read " + exercise_brief_file + ", edit " +
          cli::join(starter) + ", and run: warproom exercise check " + shell_word(place));
}

/// Into a folder that knows nothing of the hub.
bool get_plainly(const Exercise& handout, const Options& options) {
    const Path place = options.operand(1).value_or(handout.id);
    check_place(place, handout.id);
    const Placed placed = place_files(handout_files(handout), place);
    std::vector<std::string> starter;
    for (const auto& [path, content] : handout.starter) {
        starter.push_back(path);
    }
    if (options.json) {
        print(json_of(handout.id, place, {placed.written, placed.kept}).add("starter", starter).text());
        return true;
    }
    if (!placed.kept.empty()) {
        print("Kept your " + cli::join(placed.kept) +
              ". For a file's original, move yours away and get it again.");
    }
    print_next_steps(handout.title, place, starter);
    return true;
}

Submission attempt_of(const api::Attempts& attempts, std::optional<int> wanted, const std::string& id) {
    const auto found = std::ranges::find(attempts.submissions, wanted, &Submission::attempt);
    if (attempts.submissions.empty() || (wanted && found == attempts.submissions.end())) {
        throw Failure(Cause::not_found, "You have no such attempt at '" + id +
                                            "'. 'warproom exercise results " + id + "' lists them.");
    }
    return wanted ? *found : attempts.submissions.back();
}

/// The starter, an attempt or a saved revision, to look at or to copy from.
bool get_earlier(Lab& lab, const api::MyExercise& mine, const Path& place, const Options& options) {
    if (fs::exists(place) && !fs::is_empty(place)) {
        throw Failure(Cause::conflict, place.string() + " is there already. Name a new or empty folder.");
    }
    Files files;
    if (const auto attempt = options.whole_number("--attempt")) {
        const Submission wanted = attempt_of(lab.call(api::ListAttempts{mine.release}), attempt, mine.id);
        files = lab.call(api::OpenSubmission{wanted.id}).files;
    } else if (const auto revision = options.whole_number("--revision")) {
        files = lab.call(api::GetWork{mine.release, revision}).files;
    }
    files.merge(lab.call(api::GetHandout{mine.release}).files);
    const Placed placed = place_files(files, place);
    print(options.json ? json_of(mine.id, place, {placed.written}).text()
                       : "It is in " + place.string() + ".");
    return true;
}

/// As it stands after a minute at most.
api::OpenedSubmission await_marking(Lab& lab, const Submission& submission) {
    say("marking it; you need not wait, as 'warproom exercise results' shows the marks too");
    const auto limit = std::chrono::steady_clock::now() + 1min;
    for (auto pause = 100ms; std::chrono::steady_clock::now() < limit; pause = std::min(2 * pause, 1000ms)) {
        std::this_thread::sleep_for(pause);
        const auto attempts = lab.call(api::ListAttempts{submission.release}).submissions;
        const auto own = std::ranges::find(attempts, submission.id, &Submission::id);
        if (own == attempts.end() || own->state == MarkingState::marked) {
            break;
        }
    }
    return lab.call(api::OpenSubmission{submission.id});
}

} // namespace

bool list_exercises(const Options& options) {
    if (options.has("--bundled")) {
        return list_bundled(options);
    }
    Lab lab;
    const api::MyExercises& mine = lab.my_exercises();
    if (mine.exercises.empty()) {
        say("Nothing has been released to you. You can get and check these, for practice.");
        return list_bundled(options);
    }
    std::vector<JsonObject> objects;
    std::vector<cli::Row> rows;
    for (const api::MyExercise& one : mine.exercises) {
        objects.push_back(JsonObject()
                              .add("id", one.id)
                              .add("title", one.title)
                              .add("course", one.course)
                              .add("release", number(one.release))
                              .add("version", one.version)
                              .add("opens", whole_seconds(one.opens))
                              .add("due", whole_seconds(one.due))
                              .add("closes", whole_seconds(one.closes))
                              .add("exam", one.exam)
                              .add("access", to_string(one.access))
                              .add("attempts", one.mark.attempts)
                              .add("points", one.mark.points)
                              .add("possible", one.mark.possible));
        rows.push_back({one.id, one.title, one.course,
                        one.due ? format_deadline(*one.due, mine.time_zone) : "", mark_text(one.mark),
                        notes_on(one, mine.time_zone)});
    }
    options.json ? print(JsonObject().add("exercises", objects).add("time_zone", mine.time_zone).text())
                 : print_used_columns({"ID", "TITLE", "COURSE", "DUE", "MARK", "NOTES"}, rows, "");
    return true;
}

bool get_exercise(const Options& options) {
    const std::string& id = options.operands.at(0);
    std::optional<Lab> lab;
    std::optional<api::MyExercise> mine;
    if (!options.has("--bundled") && id.find_first_of("./") == std::string::npos) {
        mine = lab.emplace().find_mine(id, options);
    }
    const bool is_earlier =
        options.has("--original") || options.has("--attempt") || options.has("--revision");
    if (!mine) {
        const bool is_of_hub = options.has("--course") || options.has("--release") ||
                               options.has("--attempt") || options.has("--revision");
        if (const auto bundled = is_of_hub ? std::nullopt : BundledCourse::handout(id)) {
            return get_plainly(*bundled, options);
        }
        if (!is_of_hub && is_whole_exercise(id)) {
            return get_plainly(handout_of(load_exercise(id)), options);
        }
        std::vector<std::string> ids;
        for (const api::MyExercise& one :
             lab ? lab->my_exercises().exercises : std::vector<api::MyExercise>()) {
            ids.push_back(one.id);
        }
        throw Failure(Cause::not_found,
                      "There is no exercise '" + id + "'" + (is_of_hub ? " for you there" : "") +
                          ". Choose " + cli::join(ids.empty() ? BundledCourse::ids() : ids, " or ") + ".");
    }
    const Path place = options.operand(1).value_or(id);
    if (is_earlier) {
        return get_earlier(*lab, *mine, place, options);
    }
    check_place(place, id);
    WorkFolder folder(*lab, place);
    if (const auto linked = folder.linked();
        linked && !options.has("--course") && !options.has("--release")) {
        mine = linked;
    }
    JsonObject json = json_of(id, place, folder.get(*mine));
    if (options.json) {
        print(json.add("starter", folder.starter())
                  .add("version", mine->version)
                  .add("revision", folder.revision())
                  .text());
        return true;
    }
    print_next_steps(mine->title + (folder.revision() > 0 ? ", with your work so far," : ""), place,
                     folder.starter());
    if (mine->due) {
        print("It is due on " + format_deadline(*mine->due, lab->my_exercises().time_zone) + ".");
    }
    return true;
}

bool save_work(const Options& options) {
    const Path place = options.operand(0).value_or(".");
    Lab lab;
    WorkFolder folder(lab, place);
    const api::MyExercise mine = folder.exercise(options);
    const Changes changes = folder.save(mine);
    JsonObject json = json_of(mine.id, place, changes);
    print(options.json ? json.add("revision", folder.revision()).text()
          : folder.revision() == 0
              ? "There is nothing to save: the folder is as it was handed out."
              : (changes.written.empty() ? "" : "Brought " + cli::join(changes.written) + " up to date. ") +
                    "The hub has this work, as revision " + std::to_string(folder.revision()) +
                    ". That does not hand it in.");
    return true;
}

bool submit_work(const Options& options) {
    Lab lab;
    lab.insist(true);
    std::optional<WorkFolder> folder(std::in_place, lab, options.operand(0).value_or("."));
    const api::MyExercise mine = folder->exercise(options);
    const api::Submit request{mine.release, random_secret(), folder->work(mine)};
    check_work_files(request.files);
    const api::Receipt receipt = lab.call(request);
    lab.insist(false);

    api::OpenedSubmission opened{receipt.submission};
    const std::string& zone = lab.my_exercises().time_zone;
    if (!options.json) {
        print((receipt.repeated ? "The hub already has these files as " : "Handed in ") + mine.id +
              ", attempt " + std::to_string(opened.submission.attempt) + ", on " +
              format_deadline(opened.submission.time, zone) + lateness_text(opened.submission) + ".");
        print("Receipt " + std::to_string(number(opened.submission.id)) + ", SHA-256 " +
              opened.submission.digest);
        std::fflush(stdout);
    }
    // The receipt stands, whatever happens from here on.
    try {
        for (const std::string& note : folder->save(mine).notes) {
            say(note);
        }
        folder.reset();
        if (!options.has("--no-wait")) {
            opened = await_marking(lab, opened.submission);
            options.json ? void() : print_marking(opened);
        }
    } catch (const Failure& failure) {
        say("It has been handed in. But: " + std::string(failure.what()));
    }
    if (options.json) {
        print(json_of(mine.id, opened).add("repeated", receipt.repeated).text());
    }
    return true;
}

bool show_results(const Options& options) {
    const std::string subject = options.operand(0).value_or(".");
    Lab lab;
    auto mine = lab.find_mine(subject, options);
    if (!mine && !fs::is_directory(subject)) {
        throw Failure(Cause::not_found, "'" + subject + "' is neither a folder nor an exercise of yours. " +
                                            "'warproom exercise list' shows those.");
    }
    mine = mine ? mine : WorkFolder(lab, subject).exercise(options);
    const api::Attempts attempts = lab.call(api::ListAttempts{mine->release});
    std::optional<api::OpenedSubmission> opened;
    if (const auto wanted = options.whole_number("--attempt");
        wanted || (!attempts.submissions.empty() && mine->access != Access::other_pc)) {
        opened = lab.call(api::OpenSubmission{attempt_of(attempts, wanted, mine->id).id});
    }
    print_attempts(mine->id, attempts, opened, lab.my_exercises().time_zone, options.json);
    return true;
}

} // namespace warproom::exercise
