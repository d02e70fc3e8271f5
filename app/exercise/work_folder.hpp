#pragma once

#include "app/exercise/lab.hpp"

namespace warproom::exercise {

/// What bringing a folder up to date did to it.
struct Changes {
    std::vector<std::string> written;
    std::vector<std::string> kept;   ///< differ from the handout, and stay as they are
    std::vector<std::string> copies; ///< put beside a file that has two versions
    std::vector<std::string> notes;  ///< a sentence on each copy
};

/// A student's folder, and what it last had from the hub. That lets it tell which side changed a file, so
/// that no change is ever overwritten. It is locked for as long as this lives.
class WorkFolder {
public:
    /// Whether the folder has ever had anything from a hub.
    static bool has_record(const Path& folder);

    WorkFolder(Lab& lab, Path folder);

    /// The exercise that the folder has had from this person's account, if that is still theirs.
    std::optional<api::MyExercise> linked();
    /// That, or else the one with the id in its exercise.toml. Throws Failure (not_found).
    api::MyExercise exercise(const Options& options);

    /// Takes in work that was saved from elsewhere and any new version, and brings back missing files.
    Changes get(const api::MyExercise& exercise);
    /// Likewise, but what was deleted here stays so; and then saves the result to the hub.
    Changes save(const api::MyExercise& exercise);
    /// What is the student's own: not the given files, and nothing that was built.
    Files work(const api::MyExercise& exercise);

    int revision() const { return record_.revision; }
    const std::vector<std::string>& starter() const { return record_.starter; }

private:
    /// Contents are known by their hashes.
    struct Record {
        std::string account;
        ReleaseId release{};
        int version = 0;
        int revision = 0;
        std::vector<std::string> starter;
        Files handed;
        Files saved;
    };

    enum class Missing { stay_deleted, come_back };

    void link(const api::MyExercise& exercise);
    /// Returns the work that the hub has.
    Files take_in(const api::MyExercise& exercise, Missing missing, Changes& changes);
    void write_record() const;
    Files own_files(const api::Handout* handout) const;
    void take_saved(const api::SavedWork& saved, const api::Handout* handout, Missing missing,
                    Changes& changes);
    void take_handout(const api::Handout& handout, Changes& changes);
    /// Under a free name made of `path` and `tag`, which it returns.
    std::string put_beside(const std::string& path, const std::string& tag, const std::string& content,
                           Changes& changes) const;

    Lab& lab_;
    Path folder_;
    std::optional<LockFile> lock_;
    Record record_;
};

} // namespace warproom::exercise
