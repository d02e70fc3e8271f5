#pragma once

#include "tests/support/test_lab.hpp"

namespace warproom {

/// A node whose CPU device runs OpenCL too, if PoCL is installed.
inline TestService& add_node_with_pocl(TestLab& lab, const std::string& name) {
    TestService& node = lab.prepare_node(name, {"--opencl", "on", "--device", "cpu", "--warm", "0"});
    node.command().environment["OCL_ICD_VENDORS"] = "pocl.icd";
    node.start();
    return node;
}

/// Makes those the admin's devices.
inline void give_pool(TestLab& lab, const std::vector<std::string>& labels, const PoolRules& rules = {}) {
    std::vector<DeviceId> devices;
    devices.reserve(labels.size());
    for (const std::string& label : labels) {
        devices.push_back(lab.device(label).id);
    }
    const Pool pool = lab.admin().call(api::SavePool{"lab", devices, rules});
    lab.admin().call(api::Assign{.person = lab.admin_person().id, .pool = pool.id});
}

} // namespace warproom
