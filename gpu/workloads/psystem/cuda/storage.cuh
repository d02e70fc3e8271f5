#pragma once

// The host's side of device memory: how a Store is laid out, filled with a system, and read back.

#include "gpu/workloads/psystem/cuda/multisets.cuh"

#include <algorithm>
#include <bit>
#include <map>
#include <new>
#include <utility>

namespace warproom::psystem::device {

/// Throws std::bad_alloc when the device is out of memory, and Failure for anything else.
inline void check(cudaError_t error) {
    if (error == cudaErrorMemoryAllocation) {
        cudaGetLastError();
        throw std::bad_alloc();
    }
    if (error != cudaSuccess) {
        throw Failure(Cause::internal, std::string("The GPU failed: ") + cudaGetErrorString(error) +
                                           ". Try again, or use --device cpu.");
    }
}

template <class Element>
void upload(Element* target, const std::vector<Element>& elements) {
    if (!elements.empty()) {
        check(cudaMemcpyAsync(target, elements.data(), elements.size() * sizeof(Element),
                              cudaMemcpyHostToDevice));
    }
}

template <class Element>
std::vector<Element> download(const Element* source, std::size_t size, cudaStream_t stream = nullptr) {
    std::vector<Element> elements(size);
    if (size > 0) {
        // Into ordinary memory, this returns only when the copy is done.
        check(
            cudaMemcpyAsync(elements.data(), source, size * sizeof(Element), cudaMemcpyDeviceToHost, stream));
    }
    return elements;
}

/// Hands out arrays one behind another. From address 0 it only measures them.
class Carver {
public:
    explicit Carver(void* start = nullptr) : start_(reinterpret_cast<std::uintptr_t>(start)) {}

    template <class Element>
    Element* take(Total size) {
        return reinterpret_cast<Element*>(
            start_ + std::exchange(bytes_, bytes_ + (size * sizeof(Element) + 511) / 512 * 512));
    }

    Total bytes() const { return bytes_; }

private:
    std::uintptr_t start_;
    Total bytes_ = 0;
};

template <auto destroy>
struct Destroyer {
    void operator()(auto* handle) const { destroy(handle); }
};

using DeviceMemory = std::unique_ptr<char, Destroyer<cudaFree>>;
using Stream = std::unique_ptr<CUstream_st, Destroyer<cudaStreamDestroy>>;
using Event = std::unique_ptr<CUevent_st, Destroyer<cudaEventDestroy>>;

/// Gives `carve` a Carver twice: to measure, and for real. A cudaMalloc takes as long as many steps, so
/// arrays share one.
template <class Carve>
DeviceMemory allocate(const Carve& carve) {
    Carver measure;
    carve(measure);
    char* start = nullptr;
    check(cudaMalloc(&start, measure.bytes()));
    Carver real(start);
    carve(real);
    return DeviceMemory(start);
}

struct Shape {
    Room room{};
    std::uint32_t skin_size = 0;
    std::uint32_t table_size = 0;
};

struct Storage {
    DeviceMemory memory; ///< empty while it lies in the engine's first allocation
    Shape shape;
    Store store{};
    Tables inboxes{}; ///< for the step that writes this Store

    void carve(Carver& carver) {
        const Room& room = shape.room;
        store = {carver.take<Record>(room.membranes),
                 carver.take<Plan>(room.membranes),
                 carver.take<Position>(room.membranes),
                 carver.take<Position>(room.membranes),
                 carver.take<Cell>(room.stripes * warp_size),
                 {carver.take<Slot>(shape.skin_size + room.tables * shape.table_size), shape.skin_size,
                  shape.table_size},
                 room,
                 store.is_wide};
        inboxes = {carver.take<Slot>(room.tables * shape.table_size), 0, shape.table_size};
    }

    /// What it held is lost.
    void reshape(const Shape& wanted) {
        shape = wanted;
        memory.reset();
        memory = allocate([&](Carver& carver) { carve(carver); });
    }

    static Total bytes_for(const Shape& wanted) {
        Storage measured;
        measured.shape = wanted;
        Carver carver;
        measured.carve(carver);
        return carver.bytes();
    }
};

/// A system's first configuration, laid out on the host.
struct FirstStore {
    Shape shape;
    bool is_wide = false;
    std::vector<Record> records;
    std::vector<Cell> cells;
    std::vector<Slot> slots; ///< but for the empty ones at the end

    FirstStore(const System& system, const RuleTable& table) {
        const std::vector<std::uint16_t> heights = heights_of(system);
        for (Position position = 0; position < heights.size(); ++position) {
            const Membrane& membrane = system.membranes[position];
            const bool has_table = position > 0 && heights[position] > 0;
            records.push_back({membrane.parent,
                               has_table ? static_cast<std::uint32_t>(++shape.room.tables) : 0, 0, 0,
                               table.state_of(system, position), heights[position]});
            for (const Entry& entry : membrane.objects) {
                is_wide = is_wide || (heights[position] == 0 && entry.count >> (32 - table.object_bits) != 0);
            }
        }
        shape.room.membranes = records.size();
        shape.skin_size = std::bit_ceil(table.objects);
        shape.table_size = std::min(8U, shape.skin_size);
        while (!fill_tables(system)) {
            shape.table_size *= 2;
        }
        while (!slots.empty() && slots.back().object == no_object) {
            slots.pop_back();
        }
        fill_rows(system, table.object_bits);
    }

private:
    bool fill_tables(const System& system) {
        slots.assign(shape.skin_size + shape.room.tables * shape.table_size, {});
        const Tables tables{slots.data(), shape.skin_size, shape.table_size};
        for (Position position = 0; position < records.size(); ++position) {
            if (records[position].height == 0) {
                continue;
            }
            Slot* own = tables.begin(records[position].place);
            const unsigned size = tables.size_of(records[position].place);
            for (const auto& [object, count] : system.membranes[position].objects) {
                unsigned probe = 0;
                while (own[(object + probe) & (size - 1)].object != no_object) {
                    if (++probe == longest_probe) {
                        return false;
                    }
                }
                own[(object + probe) & (size - 1)] = {object, 0, count};
            }
        }
        return true;
    }

    void fill_rows(const System& system, unsigned object_bits) {
        Total first = 0;
        for (Position position = 0; position < records.size(); ++position) {
            first = position % warp_size == 0 ? shape.room.stripes : first;
            Record& record = records[position];
            if (record.height > 0) {
                continue;
            }
            const Multiset& objects = system.membranes[position].objects;
            const auto size = static_cast<unsigned>(
                is_wide ? objects.size() : (objects.size() + words_a_cell - 1) / words_a_cell);
            record.place = static_cast<std::uint32_t>(first);
            record.cells = size;
            record.tidy_order = std::bit_width(size);
            shape.room.stripes = std::max(shape.room.stripes, first + size);
            cells.resize(shape.room.stripes * warp_size);
            for (unsigned index = 0; index < objects.size(); ++index) {
                RowEntries{&cells[first * warp_size + position % warp_size], object_bits, is_wide}.set(
                    index, objects[index]);
            }
        }
    }
};

/// Copies back `count` membranes from `first` on.
inline std::vector<Membrane> read_membranes(const Store& store, const RuleTable& table, Position first,
                                            Position count) {
    const std::vector<Record> records = download(store.records + first, count);
    std::map<std::uint32_t, unsigned> stripes_from;
    for (const Record& record : records) {
        if (record.height == 0) {
            stripes_from[record.place] = std::max(stripes_from[record.place], record.cells + 0U);
        }
    }
    std::vector<Membrane> found;
    std::vector<Cell> cells;
    std::optional<std::uint32_t> place_of_cells;
    for (const Record& record : records) {
        Multiset objects;
        if (record.height > 0) {
            for (const Slot& slot :
                 download(store.tables.begin(record.place), store.tables.size_of(record.place))) {
                objects.push_back({slot.object, slot.count});
            }
        } else if (record.cells > 0) {
            if (std::exchange(place_of_cells, record.place) != record.place) {
                cells =
                    download(row_of(store, record, 0), std::size_t{stripes_from[record.place]} * warp_size);
            }
            const RowEntries row{&cells[(first + found.size()) % warp_size], table.object_bits,
                                 store.is_wide};
            for (unsigned index = 0; index < row.in(record.cells); ++index) {
                objects.push_back(row.get(index));
            }
        }
        // Only narrow cells repeat an object, and their counts are too small to overflow.
        static_cast<void>(make_multiset(objects));
        objects.shrink_to_fit();
        found.push_back({record.parent, table.label_of(record.state), RuleTable::charge_of(record.state),
                         std::move(objects)});
    }
    return found;
}

} // namespace warproom::psystem::device
