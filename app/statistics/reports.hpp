#pragma once

#include "app/statistics/request.hpp"

namespace warproom::statistics {

// Each prints as the request's options say.

void print_summary(const Request& request, HubClient& hub);
void print_graph(const Request& request, HubClient& hub);
void list_graphs(const Request& request);

} // namespace warproom::statistics
