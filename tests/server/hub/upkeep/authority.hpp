#pragma once

#include "commands.hpp"

namespace warproom {

/// A certificate authority with a root and an intermediate, made by the openssl program.
class Authority {
public:
    struct Issued {
        std::string chain; ///< these are files
        std::string key;
    };

    explicit Authority(const Path& folder) : folder_(make_private_folder(folder)) {
        make("root", {});
        make("middle", signed_by("root"));
    }

    std::string root() const { return file("root.pem"); }

    /// `hosts` is as in "DNS:localhost,IP:127.0.0.1".
    Issued issue(const std::string& name, const std::string& hosts,
                 const std::string& key_kind = "ec") const {
        std::vector<std::string> more = signed_by("middle");
        more.insert(more.end(),
                    {"-addext", "subjectAltName=" + hosts, "-addext", "basicConstraints=CA:FALSE"});
        make(name, more, key_kind);
        write_file(file(name + ".pem"), *read_file(file(name + ".pem")) + *read_file(file("middle.pem")));
        return {file(name + ".pem"), file(name + ".key")};
    }

private:
    std::string file(const std::string& name) const { return folder_ / name; }

    std::vector<std::string> signed_by(const std::string& name) const {
        return {"-CA", file(name + ".pem"), "-CAkey", file(name + ".key")};
    }

    void make(const std::string& name, std::vector<std::string> arguments,
              const std::string& key_kind = "ec") const {
        arguments.insert(arguments.begin(),
                         {"req", "-x509", "-noenc", "-days", "20", "-subj", "/CN=" + name, "-out",
                          file(name + ".pem"), "-keyout", file(name + ".key"), "-newkey", key_kind});
        if (key_kind == "ec") {
            arguments.insert(arguments.end(), {"-pkeyopt", "ec_paramgen_curve:P-256"});
        }
        output_of(run_and_capture({"openssl", arguments}));
    }

    Path folder_;
};

} // namespace warproom
