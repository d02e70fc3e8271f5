#pragma once

#include "app/desktop/models/desk.hpp"

#include <map>
#include <set>

namespace warproom::desktop {

using SeatChanges = std::vector<api::SeatChange>;
using PcSet = std::set<MachineId>;

/// One cell of the seat map.
struct Place {
    int area = 0;
    int row = 0;
    int column = 0;

    auto operator<=>(const Place&) const = default;
};

/// Where each desk is drawn: a grid for each room, and a last one for the PCs that have no seat.
class FloorPlan {
public:
    struct Area {
        std::optional<std::string> room;
        int rows = 0;
        int columns = 0;
        int desks = 0;
    };

    FloorPlan() = default;
    /// With `spare`, every area has empty cells to grow into.
    FloorPlan(const std::vector<Desk>& desks, bool spare);

    const std::vector<Area>& areas() const { return areas_; }
    /// Each desk's index, from the front left of the first area.
    const std::map<Place, std::size_t>& desks() const { return desks_; }
    std::optional<std::size_t> desk_at(const Place& place) const;
    std::optional<Place> place_of(MachineId pc) const;

    /// The next cell that way, through the areas. Empty at the edge.
    std::optional<Place> step(Place from, int down, int right) const;
    /// The nearest desk that way.
    std::optional<Place> next_desk(const Place& from, int down, int right) const;

    /// Takes the PC at `from` to `to`, and with it those of `pcs` in its area. PCs in the way get the seats
    /// that were left. Empty if one would go over the edge.
    SeatChanges move(const PcSet& pcs, const Place& from, const Place& to) const;

private:
    std::optional<Seat> seat_at(const Place& place) const;

    std::vector<Area> areas_;
    std::map<Place, std::size_t> desks_;
    std::vector<MachineId> ids_;
};

struct RowPattern {
    std::string room;
    int per_row = 6;
    int aisle_after = 3; ///< this many PCs; 0 for no aisles
};

/// The rooms of these desks, by name.
std::vector<std::string> rooms_of(const std::vector<Desk>& desks);
/// Rows with an aisle down the middle, in the first room.
RowPattern usual_pattern(const std::vector<Desk>& desks, std::size_t count);
/// Seats `pcs` in the order of `desks`, behind the others in that room.
SeatChanges lay_out(const std::vector<Desk>& desks, const PcSet& pcs, const RowPattern& pattern);

} // namespace warproom::desktop
