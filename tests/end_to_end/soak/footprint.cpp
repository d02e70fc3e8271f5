#include "footprint.hpp"

#include <sys/resource.h>

#include <filesystem>
#include <fstream>

namespace warproom {
namespace {

namespace fs = std::filesystem;

fs::path proc_folder(pid_t process) {
    return "/proc/" + std::to_string(process);
}

long read_status(pid_t process, std::string_view label) {
    std::ifstream file(proc_folder(process) / "status");
    for (std::string line; std::getline(file, line);) {
        if (line.starts_with(label)) {
            return std::strtol(line.c_str() + label.size(), nullptr, 10);
        }
    }
    return 0;
}

} // namespace

Footprint footprint_of(pid_t process) {
    return {read_status(process, "RssAnon:") + read_status(process, "VmSwap:"),
            std::distance(fs::directory_iterator(proc_folder(process) / "fd"), fs::directory_iterator()),
            read_status(process, "Threads:")};
}

std::vector<pid_t> children_of(pid_t process) {
    std::vector<pid_t> children;
    for (const fs::directory_entry& entry : fs::directory_iterator("/proc")) {
        const auto id = static_cast<pid_t>(std::strtol(entry.path().filename().c_str(), nullptr, 10));
        if (id > 0 && read_status(id, "PPid:") == process) {
            children.push_back(id);
        }
    }
    return children;
}

std::vector<pid_t> descendants_of(pid_t process) {
    std::vector<pid_t> all = children_of(process);
    for (std::size_t next = 0; next < all.size(); ++next) {
        const std::vector<pid_t> children = children_of(all[next]);
        all.insert(all.end(), children.begin(), children.end());
    }
    return all;
}

std::string name_of(pid_t process) {
    std::string name;
    std::ifstream(proc_folder(process) / "comm") >> name;
    return name;
}

double processor_seconds() {
    double seconds = 0;
    for (const auto whose : {RUSAGE_SELF, RUSAGE_CHILDREN}) {
        rusage usage{};
        ::getrusage(whose, &usage);
        for (const timeval& time : {usage.ru_utime, usage.ru_stime}) {
            seconds += static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) / 1e6;
        }
    }
    return seconds;
}

} // namespace warproom
