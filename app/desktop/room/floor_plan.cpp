#include "app/desktop/room/floor_plan.hpp"

#include <cmath>

namespace warproom::desktop {
namespace {

constexpr int least_columns = 6;

std::string first_room(const std::vector<std::string>& rooms) {
    return rooms.empty() ? QCoreApplication::translate("FloorPlan", "Room 1").toStdString() : rooms.front();
}

/// Even, and a little wider than deep, as screens and most rooms are.
int row_length(std::size_t count) {
    return std::max(2, 2 * static_cast<int>(std::lround(std::sqrt(static_cast<double>(count) * 1.3) / 2)));
}

} // namespace

FloorPlan::FloorPlan(const std::vector<Desk>& desks, bool spare) {
    std::vector<std::string> rooms = rooms_of(desks);
    if (rooms.empty() && spare) {
        rooms.push_back(first_room(rooms));
    }
    for (const std::string& room : rooms) {
        areas_.push_back({room});
    }
    std::vector<std::size_t> unseated;
    for (const Desk& desk : desks) {
        const std::size_t index = ids_.size();
        ids_.push_back(desk.id);
        if (!desk.seat) {
            unseated.push_back(index);
            continue;
        }
        const Place place{static_cast<int>(std::ranges::find(rooms, desk.seat->room) - rooms.begin()),
                          desk.seat->row, desk.seat->column};
        Area& area = areas_.at(place.area);
        area.rows = std::max(area.rows, place.row + 1);
        area.columns = std::max(area.columns, place.column + 1);
        ++area.desks;
        if (!desks_.emplace(place, index).second) {
            unseated.push_back(index); // for a moment, while a move is on its way to the hub
        }
    }

    int widest = std::max(least_columns, row_length(unseated.size()));
    for (Area& area : areas_) {
        if (spare) {
            area.rows = std::max(area.rows + 1, 3);
            area.columns = std::max(area.columns + 1, least_columns + 1);
        }
        widest = std::max(widest, area.columns);
    }
    if (const int count = static_cast<int>(unseated.size()); count > 0 || spare) {
        for (int at = 0; at < count; ++at) {
            desks_.emplace(Place{static_cast<int>(areas_.size()), at / widest, at % widest}, unseated[at]);
        }
        areas_.push_back({std::nullopt, std::max(1, (count + widest - 1) / widest), widest, count});
    }
}

std::optional<std::size_t> FloorPlan::desk_at(const Place& place) const {
    const auto found = desks_.find(place);
    return found == desks_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<Place> FloorPlan::place_of(MachineId pc) const {
    const auto found =
        std::ranges::find_if(desks_, [&](const auto& each) { return ids_[each.second] == pc; });
    return found == desks_.end() ? std::nullopt : std::optional(found->first);
}

std::optional<Place> FloorPlan::step(Place from, int down, int right) const {
    from.row += down;
    from.column += right;
    if (from.column < 0 || from.column >= areas_.at(from.area).columns) {
        return std::nullopt;
    }
    if (from.row < 0 || from.row >= areas_.at(from.area).rows) {
        from.area += down;
        if (from.area < 0 || from.area >= std::ssize(areas_)) {
            return std::nullopt;
        }
        from.row = down > 0 ? 0 : areas_[from.area].rows - 1;
        from.column = std::min(from.column, areas_[from.area].columns - 1);
    }
    return from;
}

std::optional<Place> FloorPlan::next_desk(const Place& from, int down, int right) const {
    if (right != 0) {
        auto next = right > 0 ? desks_.upper_bound(from) : desks_.lower_bound(from);
        if (next == (right > 0 ? desks_.end() : desks_.begin())) {
            return std::nullopt;
        }
        return (right > 0 ? next : std::prev(next))->first;
    }
    for (auto row = step(from, down, 0); row; row = step(*row, down, 0)) {
        for (int aside = 0; aside < areas_[row->area].columns; ++aside) {
            for (const int column : {row->column - aside, row->column + aside}) {
                if (const Place place{row->area, row->row, column}; desks_.contains(place)) {
                    return place;
                }
            }
        }
    }
    return std::nullopt;
}

std::optional<Seat> FloorPlan::seat_at(const Place& place) const {
    const std::optional<std::string>& room = areas_.at(place.area).room;
    return room ? std::optional(Seat{*room, place.row, place.column}) : std::nullopt;
}

SeatChanges FloorPlan::move(const PcSet& pcs, const Place& from, const Place& to) const {
    const bool onto_map = areas_.at(to.area).room.has_value();
    if (from == to || (from.area == to.area && !onto_map)) {
        return {};
    }
    SeatChanges changes;
    std::set<Place> left;
    std::set<Place> taken;
    for (const auto& [place, desk] : desks_) {
        if (place.area == from.area && pcs.contains(ids_[desk])) {
            const Place target{to.area, place.row + to.row - from.row,
                               place.column + to.column - from.column};
            if (onto_map && (target.row < 0 || target.column < 0)) {
                return {};
            }
            changes.push_back({ids_[desk], seat_at(target)});
            left.insert(place);
            taken.insert(target);
        }
    }
    auto free = left.begin();
    for (const Place& target : taken) {
        if (const auto other = desk_at(target); other && onto_map && !left.contains(target)) {
            free = std::find_if(free, left.end(), [&](const Place& place) { return !taken.contains(place); });
            changes.push_back({ids_[*other], seat_at(*free++)});
        }
    }
    return changes;
}

std::vector<std::string> rooms_of(const std::vector<Desk>& desks) {
    std::vector<std::string> rooms;
    for (const Desk& desk : desks) {
        if (desk.seat && std::ranges::count(rooms, desk.seat->room) == 0) {
            rooms.push_back(desk.seat->room);
        }
    }
    std::ranges::sort(rooms, comes_before, text);
    return rooms;
}

RowPattern usual_pattern(const std::vector<Desk>& desks, std::size_t count) {
    const int per_row = row_length(count);
    return {first_room(rooms_of(desks)), per_row, per_row > 2 ? per_row / 2 : 0};
}

SeatChanges lay_out(const std::vector<Desk>& desks, const PcSet& pcs, const RowPattern& pattern) {
    int first_row = 0;
    for (const Desk& desk : desks) {
        if (desk.seat && desk.seat->room == pattern.room && !pcs.contains(desk.id)) {
            first_row = std::max(first_row, desk.seat->row + 1);
        }
    }
    SeatChanges changes;
    for (const Desk& desk : desks) {
        if (pcs.contains(desk.id)) {
            const auto [row, along] = std::div(static_cast<int>(changes.size()), pattern.per_row);
            const int aisles = pattern.aisle_after > 0 ? along / pattern.aisle_after : 0;
            changes.push_back({desk.id, Seat{pattern.room, first_row + row, along + aisles}});
        }
    }
    return changes;
}

} // namespace warproom::desktop
