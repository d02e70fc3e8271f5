#pragma once

// The commands of a class in session. Each prints its result, or throws.

#include "app/cli/lab/commands.hpp"

namespace warproom::cli {

/// Rows and columns count from 1 here, as people do.
struct SeatOptions {
    std::vector<std::string> pcs;
    std::optional<std::string> room;
    int row = 1;
    int column = 1;
    int columns = 0;
};
void show_room(const std::optional<std::string>& room, Format format);
void seat_pc(const std::string& name, const SeatOptions& options, Format format);
void arrange_room(const SeatOptions& options, Format format);
void unseat_pcs(const std::vector<std::string>& names, Format format);

void list_hands(Format format);
void raise_hand(const std::vector<std::string>& words, Format format);
/// With no logins and without `all`, one's own.
void lower_hands(const std::vector<std::string>& logins, bool all, Format format);

void list_messages(Format format);
void send_message(const std::vector<std::string>& words, const std::vector<std::string>& pcs,
                  const std::vector<std::string>& logins, Format format);

} // namespace warproom::cli
