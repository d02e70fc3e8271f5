#include "gpu/client/mirror.hpp"

#include "gpu/calls/page_hash.hpp"
#include "gpu/client/objects.hpp"

#include <utility>

namespace warproom::gpu {
namespace {

/// No two allocations share one of these.
constexpr std::size_t exact_unit = 512;

} // namespace

Mirror::Mirror(std::span<std::byte> host, Address device)
    : host_(host), device_(device), used_(host.size()),
      agreed_(static_cast<std::byte*>(std::calloc(1, host.size())), std::free) {
    require(agreed_ != nullptr, cudaErrorMemoryAllocation);
    if (host.size() >= mirror_page) {
        hashes_.assign(host.size() / mirror_page, page_hash(agreed({0, mirror_page})));
    }
    if (const std::size_t rest = host.size() % mirror_page) {
        hashes_.push_back(page_hash(agreed({0, rest})));
    }
}

void Mirror::agree(Extent part, const std::byte* content) {
    std::memcpy(agreed_.get() + part.address, content, part.size);
    for (std::size_t page = part.address / mirror_page; page * mirror_page < part.address + part.size;
         ++page) {
        const std::size_t start = page * mirror_page;
        hashes_[page] = page_hash(agreed({start, std::min(mirror_page, host_.size() - start)}));
    }
}

std::vector<Extent> Mirror::take_host_changes(bool is_exact) {
    if (std::exchange(is_all_changed_, false)) {
        agree({0, used_}, host_.data());
        return {{0, used_}};
    }
    std::vector<Extent> changes;
    const std::size_t unit = is_exact ? exact_unit : mirror_page;
    for (std::size_t start = 0; start < used_; start += unit) {
        const std::size_t size = std::min(unit, used_ - start);
        if (std::memcmp(host_.data() + start, agreed_.get() + start, size) == 0) {
            continue;
        }
        if (changes.empty() || changes.back().address + changes.back().size != start) {
            changes.push_back({start, 0});
        }
        changes.back().size += size;
    }
    for (Extent& change : changes) {
        const auto is_same = [&](std::size_t at) { return host_[at] == agreed_.get()[at]; };
        for (; is_exact && change.size > 1 && is_same(change.address); --change.size) {
            ++change.address;
        }
        while (is_exact && change.size > 1 && is_same(change.address + change.size - 1)) {
            --change.size;
        }
        agree(change, host_.data() + change.address);
    }
    return changes;
}

ByteView Mirror::hashes(Extent part) const {
    return std::as_bytes(
        std::span(hashes_).subspan(part.address / mirror_page, (part.size + mirror_page - 1) / mirror_page));
}

void Mirror::merge(std::size_t offset, ByteView pages) {
    if (offset > used_ || pages.size() > used_ - offset) {
        throw wire::Reader::malformed();
    }
    for (std::size_t done = 0; done < pages.size(); done += exact_unit) {
        const ByteView theirs = pages.subspan(done, std::min(exact_unit, pages.size() - done));
        std::byte* const ours = host_.data() + offset + done;
        const std::byte* const before = agreed_.get() + offset + done;
        if (std::memcmp(theirs.data(), before, theirs.size()) == 0) {
            continue;
        }
        if (std::memcmp(ours, before, theirs.size()) == 0) {
            std::memcpy(ours, theirs.data(), theirs.size());
            continue;
        }
        for (std::size_t index = 0; index < theirs.size(); ++index) {
            if (theirs[index] != before[index]) {
                ours[index] = theirs[index];
            }
        }
    }
    agree({offset, pages.size()}, pages.data());
}

} // namespace warproom::gpu
