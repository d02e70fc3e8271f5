#include "core/store/upkeep/backup.hpp"

#include "app/upkeep/commands.hpp"
#include "core/home/services.hpp"

#include <grp.h>
#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>

#include <fstream>
#include <thread>

namespace warproom::upkeep {
namespace {

using cli::print;
using cli::say;

constexpr const char* service_user = "warproom-hub";

Path hub_folder(const Home& home) {
    return home.state_folder() / "hub";
}

bool has_hub(const Home& home) {
    std::error_code ignored;
    return exists(hub_folder(home) / database_file, ignored);
}

/// Root speaks of the hub that systemd runs, even before its first start, unless it has one of its own.
bool means_the_service() {
    const Home own = Home::current();
    return ::geteuid() == 0 && !own.root() &&
           (system_hub_home() || (::getpwnam(service_user) != nullptr && !has_hub(own)));
}

Home hub_home() {
    return means_the_service() ? Home(system_folder("hub")) : Home::current();
}

std::optional<std::string> fingerprint_in(const Path& folder) {
    return fingerprint_of_key(read_file(folder / key_file).value_or(""));
}

std::string time_stamp() {
    return day_of(static_cast<Timestamp>(std::time(nullptr)), "%Y-%m-%d-%H%M%S");
}

Path backup_file(Path file) {
    if (is_directory(file)) {
        file /= "warproom-" + time_stamp() + ".backup";
    }
    if (!is_directory(absolute(file).parent_path())) {
        throw Failure(Cause::not_found,
                      "There is no folder " + file.parent_path().string() + ". Make it first.");
    }
    if (exists(file) && !(is_regular_file(file) && (is_empty(file) || looks_like_backup(file)))) {
        throw Failure(Cause::conflict, file.string() + " is not an earlier backup, and was left alone. "
                                                       "Give another name.");
    }
    return file;
}

void download(HubClient hub, const Path& file) {
    const TemporaryFolder drafts(absolute(file).parent_path());
    const Path draft = drafts.path() / "backup";
    hub.set_patience(std::chrono::seconds(30));
    api::Backup backup = hub.call(api::StartBackup{});
    while (!(backup = hub.call(api::GetBackup{backup.id})).bytes) {
        std::this_thread::sleep_for(std::chrono::milliseconds(50));
    }
    std::ofstream output(draft, std::ios::binary);
    for (std::int64_t offset = 0; offset < *backup.bytes && output;) {
        const std::string part = hub.exchange(api::to_http(api::ReadBackup{backup.id, offset}));
        output << part << std::flush;
        offset += std::ssize(part);
    }
    const int error = errno;
    hub.call(api::EndBackup{backup.id});
    if (!output) {
        throw system_failure(Cause::internal, "Could not write " + file.string(), error);
    }
    check_backup(draft);
    publish_backup(draft, file);
}

/// Through the hub; or from its files, if they are here and it does not answer. Returns which lab it was.
std::string back_up_to(const Path& file) {
    const Home home = asking_home();
    const Home own = hub_home();
    const auto from_files = [&file](const Home& source) {
        write_backup(hub_folder(source) / database_file, file);
        return "the hub in " + hub_folder(source).string();
    };
    if (has_hub(own) && !read_sign_in(home)) {
        return from_files(own);
    }
    const auto access = LabAccess::find(home);
    if (!access) {
        if (!has_hub(home.embedded_lab())) {
            throw Failure(Cause::not_found, "There is no lab here to back up. Sign in to yours as an admin, "
                                            "with `warproom login`.");
        }
        from_files(home.embedded_lab());
        return "the embedded lab";
    }
    const HubAddress& address = access->sign_in().hub;
    try {
        download(access->client(), file);
        return access->is_embedded() ? "the embedded lab"
                                     : "the hub at " + address.host + ":" + std::to_string(address.port);
    } catch (const Failure& failure) {
        if ((failure.cause() != Cause::unreachable && failure.cause() != Cause::protocol) || !has_hub(own) ||
            fingerprint_in(hub_folder(own)) != address.fingerprint) {
            throw;
        }
        return from_files(own);
    }
}

/// Files that root made would be of no use to the hub.
void become_owner_of(const Home& home) {
    if (const passwd* account = ::getpwnam(service_user);
        account != nullptr && means_the_service() && ::mkdir(home.root()->c_str(), 0700) == 0 &&
        ::chown(home.root()->c_str(), account->pw_uid, account->pw_gid) != 0) {
        throw system_failure(Cause::internal, "Could not give away " + home.root()->string());
    }
    struct stat owner{};
    if (::geteuid() == 0 && home.root() && ::stat(home.root()->c_str(), &owner) == 0 && owner.st_uid != 0 &&
        (::setgroups(0, nullptr) != 0 || ::setgid(owner.st_gid) != 0 || ::setuid(owner.st_uid) != 0)) {
        throw system_failure(Cause::internal, "Could not become the owner of " + home.root()->string());
    }
}

/// A backup that has been unpacked and checked, beside the hub's folder.
class Unpacked {
public:
    Unpacked(std::istream& backup, const Path& name, Home home)
        : home_(std::move(home)), drafts_(make_private_folder(home_.state_folder())),
          folder_(make_private_folder(drafts_.path() / "hub")), facts_(unpack_backup(backup, name, folder_)) {
    }

    const BackupFacts& facts() const { return facts_; }

    /// Returns where the hub that was there now is.
    std::optional<Path> put_in_place() {
        const Path place = hub_folder(home_);
        const auto lock = LockFile::try_acquire(place / hub_lock_file);
        if (!lock) {
            throw Failure(Cause::conflict, "A hub is running on " + place.string() +
                                               ", and nothing was changed. Stop it first; a service stops "
                                               "with `sudo systemctl stop warproom-hub`.");
        }
        // The hub that this replaces signed its home in, and the restored one would leave that alone.
        const auto sign_in = read_sign_in(home_);
        const bool is_stale = sign_in && sign_in->hub.fingerprint == fingerprint_in(place) &&
                              sign_in->hub.fingerprint != fingerprint_in(folder_);
        const bool was_empty = std::distance(std::filesystem::directory_iterator(place), {}) == 1;
        Path aside =
            was_empty ? drafts_.path() / "empty" : home_.state_folder() / ("hub-until-" + time_stamp());
        while (exists(aside)) {
            aside += "+";
        }
        rename(place, aside);
        std::error_code error;
        if (rename(folder_, place, error); error) {
            rename(aside, place);
            throw system_failure(Cause::internal, "Could not replace " + place.string(), error.value());
        }
        if (is_stale) {
            copy_file(sign_in_file(home_), aside / "sign-in.toml");
            remove_sign_in(home_);
        }
        remove(home_.state_folder() / "joined", error); // an embedded lab's machines then join if they must
        flush_to_disk(home_.state_folder());
        return was_empty ? std::nullopt : std::optional(aside);
    }

private:
    Home home_;
    TemporaryFolder drafts_;
    Path folder_;
    BackupFacts facts_;
};

void explain_next_steps(const BackupFacts& facts, bool is_service) {
    say(is_service ? "Start the hub with `sudo warproom setup hub`." : "Start the hub with `warproom hub`.");
    if (facts.url) {
        say("Machines and people look for it at " + *facts.url +
            ". If that does not lead here, give each machine a join line again, which keeps its name, seat "
            "and "
            "assignments; people away from a lab PC run `warproom login https://HOST:PORT`.");
    }
}

} // namespace

void back_up(const Arguments& arguments) {
    const Path file = backup_file(arguments.operands.front());
    const std::string source = back_up_to(file);
    const std::uintmax_t bytes = file_size(file);
    print(arguments.has("--json") ? cli::JsonObject().add("file", file.string()).add("bytes", bytes).text()
                                  : "Backed up " + source + " to " + file.string() + " (" +
                                        std::to_string((bytes + 1023) / 1024) +
                                        " KiB). It holds the hub's keys: keep it private.");
}

void restore(const Arguments& arguments) {
    const Path name = arguments.operands.front();
    std::ifstream backup(name, std::ios::binary);
    if (!backup || !is_regular_file(name)) {
        throw system_failure(Cause::bad_input, "Could not read " + name.string(), backup ? EISDIR : errno);
    }
    if (system_hub_home() && ::geteuid() != 0 && !has_hub(Home::current())) {
        throw Failure(Cause::forbidden, "This machine's hub is a service. Restore it with sudo, or set "
                                        "WARPROOM_HOME to a folder for a hub of your own.");
    }
    const bool is_service = means_the_service();
    Home home = hub_home();
    become_owner_of(home);
    std::optional<Unpacked> unpacked(std::in_place, backup, name, home);
    const BackupFacts facts = unpacked->facts();
    const bool is_embedded = facts.embedded && !is_service;
    if (is_embedded) {
        stop_embedded_lab(home);
        home = home.embedded_lab();
        unpacked.emplace(backup.seekg(0), name, home);
    } else if (is_on_network_disk(home.state_folder())) {
        throw Failure(Cause::bad_input, "A hub cannot keep its database on a network disk. Set WARPROOM_HOME "
                                        "to a folder on a local one, and restore it there.");
    }
    const std::optional<std::string> aside = unpacked->put_in_place();
    if (arguments.has("--json")) {
        print(cli::JsonObject()
                  .add("folder", hub_folder(home).string())
                  .add("set_aside", aside)
                  .add("made", static_cast<std::int64_t>(facts.made))
                  .add("url", facts.url)
                  .add("people", facts.people)
                  .add("machines", facts.machines)
                  .add("runs", facts.runs)
                  .add("submissions", facts.submissions)
                  .text());
        return;
    }
    print(std::string("Restored the ") + (is_embedded ? "embedded lab" : "hub") + " as it was on " +
          day_of(facts.made, "%Y-%m-%d at %H:%M") + ", with " +
          cli::join({counted(facts.people, "person", "people"), counted(facts.machines, "machine"),
                     counted(facts.runs, "run"), counted(facts.submissions, "submission")}) +
          ".");
    if (aside) {
        print("What was here before is in " + *aside + ".");
    }
    if (!is_embedded) {
        explain_next_steps(facts, is_service);
    }
}

} // namespace warproom::upkeep
