#include "server/hub/upkeep/ldap.hpp"

#include "core/failure/require.hpp"
#include "core/lab/naming.hpp"
#include "core/process/descriptor.hpp"
#include "gpu/transport/socket.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <ldap.h>
#include <openldap.h>
#include <sys/mman.h>
#include <sys/socket.h>

#include <condition_variable>
#include <functional>
#include <thread>

namespace warproom {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view placeholder = "{login}";

void* open_library() {
    // Debian 12 and Ubuntu 22.04 have the first; later systems the second.
    for (const char* name : {"libldap-2.5.so.0", "libldap.so.2"}) {
        if (void* library = ::dlopen(name, RTLD_NOW | RTLD_LOCAL)) {
            return library;
        }
    }
    throw Failure(Cause::unreachable, "OpenLDAP's library is not on the hub's machine. Install libldap-2.5-0 "
                                      "(Debian 12) or libldap2 (Ubuntu 24.04) there.");
}

struct Library {
    template <class Function>
    Function* find(const char* name) const {
        void* found = ::dlsym(handle, name);
        if (found == nullptr) {
            throw Failure(Cause::unreachable, std::string("OpenLDAP's library lacks ") + name +
                                                  ". Install version 2.5 or later.");
        }
        return reinterpret_cast<Function*>(found);
    }

    void* handle = open_library();
// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a name.
#define WARPROOM_LDAP(name) decltype(&ldap_##name) name = find<decltype(ldap_##name)>("ldap_" #name)
    WARPROOM_LDAP(bv2escaped_filter_value);
    WARPROOM_LDAP(count_entries);
    WARPROOM_LDAP(err2string);
    WARPROOM_LDAP(first_entry);
    WARPROOM_LDAP(free_urldesc);
    WARPROOM_LDAP(get_dn);
    WARPROOM_LDAP(get_option);
    WARPROOM_LDAP(init_fd);
    WARPROOM_LDAP(install_tls);
    WARPROOM_LDAP(memfree);
    WARPROOM_LDAP(msgfree);
    WARPROOM_LDAP(sasl_bind_s);
    WARPROOM_LDAP(search_ext_s);
    WARPROOM_LDAP(set_option);
    WARPROOM_LDAP(start_tls_s);
    WARPROOM_LDAP(unbind_ext_s);
    WARPROOM_LDAP(url_parse);
#undef WARPROOM_LDAP
};

const Library& ldap() {
    static const Library library = [] {
        const Library opened;
        int version = 0;
        opened.get_option(nullptr, LDAP_OPT_PROTOCOL_VERSION, &version); // its first call must be made alone
        return opened;
    }();
    return library;
}

struct Server {
    std::string host;
    int port = 0;
    bool starts_in_tls = false;
};

Server server_of(const std::string& url) {
    LDAPURLDesc* parts = nullptr;
    const bool is_url = ldap().url_parse(url.c_str(), &parts) == LDAP_URL_SUCCESS;
    const std::unique_ptr<LDAPURLDesc, void (*)(LDAPURLDesc*)> owner(parts, ldap().free_urldesc);
    const std::string scheme = is_url ? parts->lud_scheme : "";
    require((scheme == "ldaps" || scheme == "ldap") && parts->lud_host != nullptr && parts->lud_port > 0 &&
                parts->lud_port < 65536 && (parts->lud_dn == nullptr || *parts->lud_dn == '\0'),
            "The directory's address must be ldaps://HOST[:PORT], or ldap://HOST[:PORT] for StartTLS.");
    check_host(parts->lud_host);
    return {parts->lud_host, parts->lud_port, scheme == "ldaps"};
}

std::string system_authorities() {
    for (const char* file : {"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt"}) {
        if (::access(file, R_OK) == 0) {
            return file;
        }
    }
    throw Failure(Cause::unreachable, "The hub's machine has no certificate authorities. Install "
                                      "ca-certificates there, or give the directory's with --ca FILE.");
}

std::string filter_for(const DirectorySettings& settings, std::string login) {
    berval plain{login.size(), login.data()};
    berval escaped{};
    require(ldap().bv2escaped_filter_value(&plain, &escaped) == 0 && escaped.bv_len > 0, "Give a login.");
    const std::unique_ptr<char, void (*)(void*)> owner(escaped.bv_val, ldap().memfree);
    std::string filter = settings.filter.value_or(usual_directory_filter);
    require(filter.find(placeholder) != std::string::npos,
            "The filter must hold {login}, as in (uid={login}).");
    for (std::size_t at = 0; (at = filter.find(placeholder, at)) != std::string::npos; at += escaped.bv_len) {
        filter.replace(at, placeholder.size(), escaped.bv_val, escaped.bv_len);
    }
    return filter;
}

/// One connection, signed in as the one who searches.
class Session {
public:
    Session(const DirectorySettings& settings, const std::stop_token& stop)
        : settings_(settings), on_stop_(stop, [this] { alarm_stop_.request_stop(); }) {
        const Server server = server_of(settings.url);
        connect(server);
        trust_authorities();
        const int result = server.starts_in_tls ? ldap().install_tls(handle_.get())
                                                : ldap().start_tls_s(handle_.get(), nullptr, nullptr);
        if (result != LDAP_SUCCESS) {
            throw failure(result, "could not be spoken to in TLS",
                          "Its certificate must be valid, be for '" + server.host +
                              "', and come from an authority that the system or --ca FILE names. Port 636 "
                              "takes ldaps://, and port 389 ldap://.");
        }
        if (settings.search_as && !takes(*settings.search_as, settings.password.value_or(""))) {
            throw failure(LDAP_INVALID_CREDENTIALS, "refused '" + *settings.search_as + "'",
                          "Check that name and its password.");
        }
    }

    bool takes(const std::string& dn, std::string password) {
        // A directory takes a bind with an empty name or password for an anonymous one, and lets it succeed.
        if (dn.empty() || password.empty() || password.find('\0') != std::string::npos) {
            return false;
        }
        berval given{password.size(), password.data()};
        const int result = ldap().sasl_bind_s(handle_.get(), dn.c_str(), LDAP_SASL_SIMPLE, &given, nullptr,
                                              nullptr, nullptr);
        if (LDAP_API_ERROR(result) || result == LDAP_BUSY || result == LDAP_UNAVAILABLE) {
            throw failure(result, "did not check a password", "Try again.");
        }
        return result == LDAP_SUCCESS;
    }

    std::optional<std::string> find(const std::string& login) {
        const std::string filter = filter_for(settings_, login);
        char no_attributes[] = LDAP_NO_ATTRS;
        char* attributes[] = {no_attributes, nullptr};
        LDAPMessage* found = nullptr;
        const int result =
            ldap().search_ext_s(handle_.get(), settings_.base.c_str(), LDAP_SCOPE_SUBTREE, filter.c_str(),
                                attributes, 0, nullptr, nullptr, nullptr, 2, &found);
        const std::unique_ptr<LDAPMessage, int (*)(LDAPMessage*)> owner(found, ldap().msgfree);
        const int count = found != nullptr ? ldap().count_entries(handle_.get(), found) : 0;
        if (count > 1 || result == LDAP_SIZELIMIT_EXCEEDED) {
            throw Failure(Cause::bad_input, "Several entries of the directory fit " + filter +
                                                ". Narrow the base or the filter.");
        }
        if (result != LDAP_SUCCESS) {
            throw failure(result, "did not search '" + settings_.base + "' for " + filter,
                          "Check the base and the filter, and whether searching needs --search-as DN.");
        }
        const std::unique_ptr<char, void (*)(void*)> dn(
            count == 1 ? ldap().get_dn(handle_.get(), ldap().first_entry(handle_.get(), found)) : nullptr,
            ldap().memfree);
        return dn ? std::optional<std::string>(dn.get()) : std::nullopt;
    }

private:
    /// The library's own time limits do not cover its TLS handshake, so the socket is ours, and an alarm cuts
    /// it off.
    void connect(const Server& server) {
        try {
            socket_ = Socket::connect_tcp(server.host, server.port, 3s);
        } catch (const Failure& refused) {
            throw Failure(Cause::unreachable, "The directory at " + settings_.url + " cannot be reached. " +
                                                  refused.what() + " Check its address, and the firewall.");
        }
        ::fcntl(socket_.descriptor(), F_SETFL, 0);
        alarm_ = std::jthread([this](const std::stop_token& finished) {
            const std::stop_callback on_finish(finished, [this] { alarm_stop_.request_stop(); });
            std::mutex mutex;
            std::unique_lock lock(mutex);
            std::condition_variable_any().wait_for(lock, alarm_stop_.get_token(), 6s, [] { return false; });
            is_late_ = true;
            ::shutdown(socket_.descriptor(), SHUT_RDWR);
        });
        Descriptor lent(::fcntl(socket_.descriptor(), F_DUPFD_CLOEXEC, 0));
        LDAP* opened = nullptr;
        if (const int result = ldap().init_fd(lent.get(), LDAP_PROTO_TCP, settings_.url.c_str(), &opened)) {
            throw failure(result, "could not be opened", "Check its address.");
        }
        lent.release();
        handle_.reset(opened);
        set(LDAP_OPT_PROTOCOL_VERSION, LDAP_VERSION3);
        set(LDAP_OPT_REFERRALS, LDAP_OPT_OFF); // one would lead to a server that nobody has verified
    }

    void trust_authorities() {
        const Descriptor given(::memfd_create("authorities", MFD_CLOEXEC));
        if (const auto& text = settings_.authorities;
            text && ::write(given.get(), text->data(), text->size()) != std::ssize(*text)) {
            throw system_failure(Cause::unreachable, "Could not hold the directory's authorities");
        }
        const std::string file =
            settings_.authorities ? "/proc/self/fd/" + std::to_string(given.get()) : system_authorities();
        set(LDAP_OPT_X_TLS_CACERTFILE, file.c_str());
        set(LDAP_OPT_X_TLS_REQUIRE_CERT, LDAP_OPT_X_TLS_DEMAND);
        set(LDAP_OPT_X_TLS_PROTOCOL_MIN, LDAP_OPT_X_TLS_PROTOCOL_TLS1_2);
        set(LDAP_OPT_X_TLS_NEWCTX, 0);
    }

    void set(int option, const void* value) {
        require(ldap().set_option(handle_.get(), option, value) == LDAP_OPT_SUCCESS,
                "OpenLDAP could not set up TLS. Check that the authorities are certificates in PEM.");
    }
    void set(int option, int value) { set(option, &value); }

    Failure failure(int result, const std::string& what, const std::string& remedy) const {
        return {Cause::unreachable,
                "The directory at " + settings_.url + " " +
                    (is_late_ ? "did not answer in time. Try again later."
                              : what + " (" + ldap().err2string(result) + "). " + remedy)};
    }

    const DirectorySettings& settings_;
    Socket socket_;
    std::atomic<bool> is_late_ = false;
    std::stop_source alarm_stop_;
    std::stop_callback<std::function<void()>> on_stop_;
    std::jthread alarm_;
    std::unique_ptr<LDAP, void (*)(LDAP*)> handle_{
        nullptr, [](LDAP* handle) { ldap().unbind_ext_s(handle, nullptr, nullptr); }};
};

} // namespace

void try_directory(const DirectorySettings& settings, const std::stop_token& stop) {
    const std::string nobody = "(warproom)"; // no login has brackets
    filter_for(settings, nobody);
    require(!Session(settings, stop).find(nobody),
            "The filter fits an entry whatever the login. Make it depend on {login}.");
}

std::optional<std::string> find_in_directory(const DirectorySettings& settings, const std::string& login,
                                             const std::stop_token& stop) {
    return Session(settings, stop).find(login);
}

bool directory_takes(const DirectorySettings& settings, const std::string& login, const std::string& password,
                     const std::stop_token& stop) {
    Session session(settings, stop);
    const auto dn = session.find(login);
    return dn && session.takes(*dn, password);
}

} // namespace warproom
