#include "gpu/workloads/psystem/system.hpp"

#include <algorithm>
#include <cstring>

namespace warproom::psystem {

bool make_multiset(std::vector<Entry>& entries) {
    std::ranges::sort(entries, {}, &Entry::object);
    std::size_t kept = 0;
    for (const Entry entry : entries) {
        if (kept > 0 && entries[kept - 1].object == entry.object) {
            if (__builtin_add_overflow(entries[kept - 1].count, entry.count, &entries[kept - 1].count)) {
                return false;
            }
        } else if (entry.count > 0 && entry.object != no_object) {
            entries[kept++] = entry;
        }
    }
    entries.resize(kept);
    return true;
}

std::string charge_sign(Charge charge) {
    return charge == Charge::neutral ? "" : charge == Charge::positive ? "+" : "-";
}

Multiset in_reading_order(const System& system, Multiset objects) {
    std::ranges::sort(objects, [&](const Entry& left, const Entry& right) {
        return ::strverscmp(system.objects[left.object].c_str(), system.objects[right.object].c_str()) < 0;
    });
    return objects;
}

std::string multiset_text(const System& system, const Multiset& objects) {
    std::string text;
    for (const auto& [object, count] : in_reading_order(system, objects)) {
        text += (text.empty() ? "" : ", ") + system.objects[object];
        text += count == 1 ? "" : "*" + std::to_string(count);
    }
    return text.empty() ? "#" : text;
}

} // namespace warproom::psystem
