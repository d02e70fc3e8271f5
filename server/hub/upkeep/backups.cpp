#include "core/failure/require.hpp"
#include "core/protocol/upkeep/routes.hpp"
#include "core/store/upkeep/backup.hpp"
#include "server/hub/clocks.hpp"
#include "server/hub/upkeep/parts.hpp"

#include <fstream>
#include <map>

namespace warproom {
namespace {

constexpr std::int64_t part_bytes = 1 << 20;
constexpr double kept_seconds = 60;
/// Each takes as much of the hub's disk as the database.
constexpr std::size_t most_at_once = 3;

/// Writes backups beside the database, and hands them out in parts.
class BackupPart : public HubPart {
public:
    explicit BackupPart(const HubCore& core)
        : store_(core.store), drafts_(store_.file().parent_path() / "drafts"), chores_(core) {
        std::error_code ignored;
        remove_all(drafts_, ignored); // of a hub that was killed
    }

    std::vector<PartRoute> routes() override {
        return {route_to<api::StartBackup>(*this, Least::admin),
                route_to<api::GetBackup>(*this, Least::admin),
                route_to<api::EndBackup>(*this, Least::admin),
                route_to<api::GetLastBackup>(*this, Least::admin),
                {api::ReadBackup::route, Least::admin,
                 [this](const api::HttpRequest& http, const Caller&, const AnswerLater&) {
                     return read(api::from_http<api::ReadBackup>(http));
                 }}};
    }

    void tick() override {
        std::erase_if(offered_,
                      [](const auto& entry) { return steady_now() > entry.second.asked + kept_seconds; });
    }

    api::Backup handle(const api::StartBackup&, const Caller& caller) {
        if (std::max(offered_.size(), chores_.count()) >= most_at_once) {
            throw Failure(Cause::conflict, "Other backups are being taken. Try again in a minute.");
        }
        const auto folder = std::make_shared<TemporaryFolder>(make_private_folder(drafts_));
        audited(store_, caller, "backup", [] { return "the database and the hub's keys"; });
        const BackupId id{++last_id_};
        offered_[id] = {folder, time_now(), steady_now()};
        chores_.start([folder, database = store_.file()](
                          const std::stop_token&) { write_backup(database, folder->path() / "backup"); },
                      [this, id](const std::exception_ptr& thrown) {
                          if (const auto found = offered_.find(id); found != offered_.end()) {
                              found->second.is_done = true;
                              found->second.thrown = thrown;
                          }
                      });
        return {id};
    }

    api::Backup handle(const api::GetBackup& request, const Caller&) {
        const Offered& backup = find(request.id);
        return {request.id, backup.is_done ? std::optional(backup.size()) : std::nullopt};
    }

    api::Done handle(const api::EndBackup& request, const Caller&) {
        offered_.erase(request.id);
        return {};
    }

    api::LastBackup handle(const api::GetLastBackup&, const Caller&) {
        const auto time = store_.setting("last_backup");
        return {time ? std::optional(std::stod(*time)) : std::nullopt};
    }

private:
    struct Offered {
        Path file() const { return folder->path() / "backup"; }
        std::int64_t size() const { return static_cast<std::int64_t>(file_size(file())); }

        std::shared_ptr<TemporaryFolder> folder;
        Timestamp made = 0;
        double asked = 0;
        bool is_done = false;
        std::exception_ptr thrown;
    };

    const Offered& find(BackupId id) {
        const auto found = offered_.find(id);
        if (found == offered_.end()) {
            throw Failure(Cause::not_found, "The hub no longer has a backup with the id " +
                                                std::to_string(number(id)) + ". Start another.");
        }
        found->second.asked = steady_now();
        if (const std::exception_ptr thrown = found->second.thrown) {
            offered_.erase(found);
            std::rethrow_exception(thrown);
        }
        return found->second;
    }

    Answer read(const api::ReadBackup& request) {
        const Offered& backup = find(request.id);
        require(backup.is_done, "The backup is not ready. Wait until it has its 'bytes'.");
        const std::int64_t size = backup.size();
        require(request.offset >= 0 && request.offset < size, "The 'offset' is outside the backup.");
        std::string part(static_cast<std::size_t>(std::min(part_bytes, size - request.offset)), '\0');
        std::ifstream file(backup.file(), std::ios::binary);
        if (!file.seekg(request.offset).read(part.data(), std::ssize(part))) {
            throw system_failure(Cause::internal, "Could not read " + backup.file().string());
        }
        if (request.offset + std::ssize(part) == size) {
            store_.save_setting("last_backup", std::to_string(backup.made));
        }
        return {.body = std::move(part), .content_type = binary_content};
    }

    Store& store_;
    Path drafts_;
    std::int64_t last_id_ = 0;
    std::map<BackupId, Offered> offered_;
    Chores chores_;
};

} // namespace

std::unique_ptr<HubPart> make_backups(const HubCore& core) {
    return std::make_unique<BackupPart>(core);
}

} // namespace warproom
