#include "core/protocol/json.hpp"
#include "core/protocol/secret.hpp"
#include "core/protocol/voucher.hpp"
#include "tests/support/refusal/refusal.hpp"

#include <QTest>

using namespace warproom;

// moc cannot read raw strings that hold quotes, so JSON is written here with apostrophes.
static std::string json(std::string text) {
    std::replace(text.begin(), text.end(), '\'', '"');
    return text;
}

class ProtocolTest : public QObject {
    Q_OBJECT

private slots:
    void a_ticket_opens_with_its_key_until_it_expires() {
        const SecretKey key = random_key();
        const std::string sealed = seal_ticket({RunId{7}, PersonId{3}, "GPU-1", 100}, key);
        const Ticket ticket = open_ticket(sealed, key, 100);
        QCOMPARE(number(ticket.run), 7);
        QCOMPARE(number(ticket.person), 3);
        QCOMPARE(ticket.device_key, "GPU-1");
        VERIFY_REFUSED(bad_ticket, "expired 5 s ago", open_ticket(sealed, key, 105));
        VERIFY_REFUSED(bad_ticket, "forged", open_ticket(sealed, random_key(), 0));
    }

    void any_change_to_a_ticket_is_forgery() {
        const SecretKey key = random_key();
        const std::string sealed = seal_ticket({RunId{0xab}, PersonId{3}, "cpu", 100}, key);
        for (std::size_t at = 0; at < sealed.size(); ++at) {
            std::string changed = sealed;
            changed[at] = changed[at] == 'a' ? 'A' : 'a';
            VERIFY_REFUSED(bad_ticket, "forged", open_ticket(changed, key, 0));
            VERIFY_REFUSED(bad_ticket, "forged", open_ticket(sealed.substr(0, at), key, 0));
        }
    }

    void a_run_key_is_one_runs_secret() {
        const SecretKey key = random_key();
        const std::string first = seal_ticket({RunId{1}}, key);
        QVERIFY(derive_run_key(first, key) == derive_run_key(first, key));
        QVERIFY(derive_run_key(first, key) != derive_run_key(seal_ticket({RunId{2}}, key), key));
        QVERIFY(derive_run_key(first, key) != derive_run_key(first, random_key()));
        QCOMPARE(first.find(to_hex(derive_run_key(first, key))), std::string::npos);
    }

    void a_voucher_speaks_only_for_its_own_machine() {
        const SecretKey key = random_key();
        const MachineKeys keys = [&](MachineId id) { return number(id) == 1 ? key : random_key(); };
        const std::string sealed = seal_voucher({MachineId{1}, 100}, key);
        QCOMPARE(number(open_voucher(sealed, keys, 99).machine), 1);
        VERIFY_REFUSED(bad_ticket, "expired", open_voucher(sealed, keys, 101));
        VERIFY_REFUSED(bad_ticket, "forged", open_voucher(seal_voucher({MachineId{2}, 100}, key), keys, 0));
        VERIFY_REFUSED(bad_ticket, "forged", open_voucher(sealed, [](MachineId) { return std::nullopt; }, 0));
        VERIFY_REFUSED(bad_ticket, "forged", open_voucher("", keys, 0));
        VERIFY_REFUSED(bad_ticket, "forged", open_ticket(sealed, key, 0));
    }

    void hashes_as_sha256_does() {
        QCOMPARE(sha256_hex("abc"), "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
    }

    void a_code_survives_pasting() {
        for (const std::string host : {"hub.example", "10.0.0.1", "fd00::1"}) {
            const std::string secret = random_secret();
            std::string code = format_invitation({{host, 7420, sha256_hex("key")}, secret});
            const Invitation read = parse_invitation("  " + code.insert(50, "\r\n") + "\n");
            QCOMPARE(read.hub.host, host);
            QCOMPARE(read.hub.port, 7420);
            QCOMPARE(read.hub.fingerprint, sha256_hex("key"));
            QCOMPARE(read.secret, secret);
        }
    }

    void a_broken_code_is_refused() {
        const std::string print = sha256_hex("key");
        for (const std::string& code :
             {std::string(), "warproom:hub:7420:" + print, "warproom:hub:0:" + print + ":s",
              "warproom::1:" + print + ":s", "hub:1:" + print + ":s", std::string("warproom:hub:1:abc:s")}) {
            VERIFY_REFUSED(bad_input, "Copy all of it", parse_invitation(code));
        }
    }

    void json_has_field_names_words_and_nulls() {
        QCOMPARE(to_json(Person{PersonId{4}, "ana", "Ana", Role::instructor}),
                 json("{'id':4,'login':'ana','name':'Ana','role':'instructor'}"));
        QCOMPARE(to_json(DeviceLoad{.busy = 0.25}),
                 json("{'busy':0.25,'memory_used_bytes':null,'temperature_c':null}"));
        QCOMPARE(to_string(DevicePreference::automatic), "auto");
        QCOMPARE(from_string<Outcome>("gpu_fault"), Outcome::gpu_fault);
    }

    void records_come_back_whole() {
        const Run run{RunId{1}, "ana", {}, "g/cpu", "a \"b\"\n€😀", 1.5, RunReport{.bytes_in = ~0ULL}};
        const std::string text = to_json(api::Runs{{run, Run{}}});
        const auto read = from_json<api::Runs>(text);
        QCOMPARE(to_json(read), text);
        QCOMPARE(read.runs[0].program, run.program);
        QCOMPARE(read.runs[0].report->bytes_in, ~0ULL);
        const SecretKey key = random_key();
        QVERIFY(from_json<Admission>(to_json(Admission{.run_key = key})).run_key == key);
    }

    void a_file_name_that_is_not_utf8_still_travels() {
        QCOMPARE(from_json<std::string>(to_json(std::string("pr\xe1"
                                                            "ctica\xed\xa0\x80\xc3"))),
                 "pr\uFFFDctica\uFFFD\uFFFD\uFFFD\uFFFD");
    }

    void errors_name_the_field() {
        const auto parse = [](const char* text) { from_json<api::Heartbeat>(json(text)); };
        VERIFY_REFUSED(bad_input, "not valid JSON", parse("{"));
        VERIFY_REFUSED(bad_input, "must be an object", parse("[]"));
        VERIFY_REFUSED(bad_input, "'port' must be a whole number", parse("{'port':1.5}"));
        VERIFY_REFUSED(bad_input, "'port' is out of range", parse("{'port':9999999999}"));
        VERIFY_REFUSED(bad_input, "'runs[1]' must be a whole number", parse("{'runs':[1,'2']}"));
        VERIFY_REFUSED(bad_input, "'devices[0].description.key' is missing",
                       parse("{'devices':[{'description':{}}]}"));
        VERIFY_REFUSED(bad_input, "'kind' must be server or pc",
                       from_json<api::MakeJoinCode>(json("{'kind':'mac'}")));
        parse("{'from_a_newer_version':1}");
    }

    void requests_spread_over_path_query_and_body() {
        const api::HttpRequest list = api::to_http(api::ListRuns{.since = 1e9});
        QCOMPARE(list.target, "/v1/runs?since=1e09");
        QVERIFY(list.body.empty());
        QCOMPARE(api::from_http<api::ListRuns>(list).since, 1e9);
        QVERIFY(!api::from_http<api::ListRuns>(list).last);

        const api::HttpRequest removal = api::to_http(api::RemovePool{PoolId{12}});
        QCOMPARE(removal.method + " " + removal.target, "DELETE /v1/pools/12");
        QCOMPARE(number(api::from_http<api::RemovePool>(removal).id), 12);
        QVERIFY(api::matches(api::RemovePool::route, "DELETE", "/v1/pools/12?x=1"));
        for (const char* other : {"/v1/pools", "/v1/pools/", "/v1/pools/1/2", "/v2/pools/1", ""}) {
            QVERIFY(!api::matches(api::RemovePool::route, "DELETE", other));
        }
        VERIFY_REFUSED(bad_input, "'id' must be", api::from_http<api::RemovePool>({"DELETE", "/v1/pools/a"}));
    }
};

QTEST_APPLESS_MAIN(ProtocolTest)
#include "protocol_test.moc"
