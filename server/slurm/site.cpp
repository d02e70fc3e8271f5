#include "server/slurm/site.hpp"

#include "core/failure/failure.hpp"
#include "core/failure/guarded_toml.hpp"

#include <functional>

namespace warproom::slurm {
namespace {

Failure mistake(const Path& file, std::size_t line, const std::string& what) {
    return {Cause::bad_input, file.string() + ", line " + std::to_string(line) + ": " + what + "."};
}

/// One line of the file, read as the kind of value that its key takes.
struct Entry {
    const Path& file;
    std::string key;
    const toml::node& value;

    Failure wrong(const std::string& wanted) const {
        return mistake(file, value.source().begin.line, "'" + key + "' must be " + wanted);
    }

    std::string text() const {
        const auto found = value.value_exact<std::string>();
        if (!found || found->find('\0') != std::string::npos) {
            throw wrong("text in quotes");
        }
        return *found;
    }

    std::string path() const {
        std::string found = text();
        if (!found.starts_with('/') || found.find('=') != std::string::npos) {
            throw wrong("a path that starts with '/', and holds no '='");
        }
        return found;
    }

    std::vector<std::string> flags() const {
        const toml::array* list = value.as_array();
        if (list == nullptr || !(list->empty() || list->is_homogeneous<std::string>())) {
            throw wrong(R"(a list such as ["--one=1", "--other"])");
        }
        std::vector<std::string> words;
        for (const toml::node& word : *list) {
            words.push_back(Entry{file, key, word}.text());
        }
        return words;
    }

    int seconds(int least) const {
        const auto found = value.value_exact<std::int64_t>().value_or(0);
        if (found < least || found > 86400) {
            throw wrong("a whole number from " + std::to_string(least) + " to 86400");
        }
        return static_cast<int>(found);
    }

    DeviceKind device() const {
        if (text() != "gpu" && text() != "cpu") {
            throw wrong(R"("gpu" or "cpu")");
        }
        return text() == "gpu" ? DeviceKind::cuda : DeviceKind::cpu;
    }
};

void take(const Entry& entry, Site& site) {
    const std::map<std::string, std::function<void()>> keys{
        {"commands", [&] { site.commands = entry.path(); }},
        {"slurm_conf", [&] { site.slurm_conf = entry.path(); }},
        {"sbatch_flags", [&] { site.sbatch_flags = entry.flags(); }},
        {"setup", [&] { site.setup = entry.text(); }},
        {"node", [&] { site.node = entry.path(); }},
        {"node_flags", [&] { site.node_flags = entry.flags(); }},
        {"device", [&] { site.device = entry.device(); }},
        {"logs", [&] { site.logs = entry.path(); }},
        {"poll_seconds", [&] { site.poll_seconds = entry.seconds(1); }},
        {"timeout_seconds", [&] { site.timeout_seconds = entry.seconds(1); }},
        {"give_up_seconds", [&] { site.give_up_seconds = entry.seconds(5); }}};
    if (const auto found = keys.find(entry.key); found != keys.end()) {
        found->second();
        return;
    }
    std::string known;
    for (const auto& [key, ignored] : keys) {
        known += (known.empty() ? "" : ", ") + key;
    }
    throw mistake(entry.file, entry.value.source().begin.line,
                  "there is no setting '" + entry.key + "'. There are " + known);
}

} // namespace

Site parse_site(std::string text, const Path& file) {
    if (text.find('\0') != std::string::npos) {
        throw mistake(file, 1, "this is not UTF-8 text");
    }
    // Text pasted from mail or a web page brings non-breaking spaces with it.
    for (std::size_t at = 0; (at = text.find("\u00A0", at)) != std::string::npos;) {
        text.replace(at, 2, " ");
    }
    toml::table table;
    try {
        table = toml::parse(text);
    } catch (const toml::parse_error& error) {
        throw mistake(file, error.source().begin.line, std::string(error.description()));
    }
    Site site;
    for (const auto& [key, value] : table) {
        take({file, std::string(key.str()), value}, site);
    }
    std::erase(site.setup, '\r');
    return site;
}

} // namespace warproom::slurm
