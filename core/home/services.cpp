#include "core/home/services.hpp"

#include "core/protocol/json.hpp"

#include <algorithm>

namespace warproom {

Path system_folder(std::string_view service) {
    return "/var/lib/warproom-" + std::string(service);
}

Path system_service_folder(std::string_view service) {
    // The agent serves every user, and so has a HOME where the others have a WARPROOM_HOME.
    return system_folder(service) / (service == "agent" ? ".local/state/warproom" : "state") / service;
}

std::optional<Home> system_hub_home() {
    std::error_code ignored;
    if (Home::current().root() || !is_directory(system_folder("hub"), ignored)) {
        return std::nullopt;
    }
    return Home(system_folder("hub"));
}

Path enrolment_file(const Path& service_folder) {
    return service_folder / "enrolment";
}

std::optional<KeptEnrolment> read_enrolment(const Path& file) {
    const auto content = read_file(file);
    if (!content) {
        return std::nullopt;
    }
    const std::size_t split = std::min(content->find('\n'), content->size());
    try {
        return KeptEnrolment{from_json<HubAddress>(content->substr(0, split)),
                             from_json<api::Enrolment>(content->substr(split))};
    } catch (const Failure& failure) {
        throw Failure(Cause::bad_input, file.string() + " is damaged. " + failure.what() +
                                            " Restore it, or delete it and join again with a join code.");
    }
}

/// The file is two lines of JSON.
void write_enrolment(const Path& file, const KeptEnrolment& kept) {
    write_file(file, to_json(kept.hub) + "\n" + to_json(kept.enrolment) + "\n");
}

Path left_code_file(const Path& service_folder) {
    return service_folder / "join-code";
}

} // namespace warproom
