#include "gpu/workloads/psystem/readers/dimacs.hpp"
#include "gpu/workloads/psystem/readers/plingua.hpp"
#include "tests/support/refusal/refusal.hpp"

#include <QTest>

using namespace warproom;
using namespace warproom::psystem;

namespace {

/// `body` starts on line 3.
std::string in_main(const std::string& body) {
    return "@model<membrane_division>\ndef main() { @mu = [[]'2]'1;\n" + body + "\n}";
}

std::string describe(const System& system, const Rule& rule) {
    constexpr std::array kinds{"evolution", "send-in", "send-out", "dissolution", "division"};
    std::string text = kinds.at(static_cast<std::size_t>(rule.kind)) + (" " + charge_sign(rule.charge)) +
                       system.labels[rule.label] + " " + system.objects[rule.object] + " to " +
                       charge_sign(rule.new_charge) + multiset_text(system, rule.products);
    if (rule.kind == RuleKind::division) {
        text += " and " + charge_sign(rule.second_charge) + multiset_text(system, rule.second_products);
    }
    return text;
}

std::string inner_objects(const std::string& text) {
    const System system = read_plingua("m.pli", text);
    return multiset_text(system, system.membranes.at(1).objects);
}

using Clauses = std::vector<std::vector<int>>;

} // namespace

class PsystemReadersTest : public QObject {
    Q_OBJECT

private slots:
    void reads_each_shape_of_rule() {
        const std::vector<std::pair<std::string, std::string>> rules{
            {"+[a --> b,c*2]'2", "evolution +2 a to +b, c*2"},
            {"[a --> #]'2", "evolution 2 a to #"},
            {"[a -> ]'2", "evolution 2 a to #"},
            {"[a]'2 --> [b]'2", "evolution 2 a to b"},
            {"[a]'2 --> +[b]", "evolution 2 a to +b"},
            {"a -[]'2 --> +[b]", "send-in -2 a to +b"},
            {"r{1,2*3}-[]'2 --> [r{0}]'2", "send-in -2 r{1,6} to r{0}"},
            {"+[a]'2 --> -[]b", "send-out +2 a to -b"},
            {"+[a]'2 --> b*2 -[]'2", "send-out +2 a to -b*2"},
            {"+[a]'2 --> -[]'2 r{1}", "send-out +2 a to -r{1}"},
            {"[a]'2 --> +[]'2", "send-out 2 a to +#"},
            {"+[a]'2 --> b", "dissolution +2 a to b"},
            {"[a]'2 --> ", "dissolution 2 a to #"},
            {"[a]'2 --> +[b]-[c]", "division 2 a to +b and -c"},
            {"-[call]'{1+1} --> []'2 [let]'2", "division -2 call to # and let"},
        };
        for (const auto& [written, meaning] : rules) {
            const System system = read_plingua("m.pli", in_main(written + ";"));
            QCOMPARE(describe(system, system.rules.at(0)), meaning);
        }
    }

    void expands_ranges_calls_and_arithmetic() {
        const std::vector<std::pair<std::string, std::string>> bodies{
            {"@ms(2) += x{i,j} : 1<=i<=j, 0<=j<3;", "x{1,1}, x{1,2}, x{2,2}"},
            {"@ms(2) += x{i,j} : 1<=i<=2, i<>j, 1<=j<=2;", "x{1,2}, x{2,1}"},
            {"{ @ms(2) += a; @ms(2) += b*i; } : 0<i<4;;", "a*3, b*6"},
            {"@ms(2) += a : 5<=i<=4;", "#"},
            {"@ms(2) = a; @ms(2) = b, b, c*0; @ms(2) += b;", "b*3"},
            {"let n = 7; n = n/2; @ms(2) = x{n, -n, 2+3*4, (2+3)*4, 2^3^2, 7%4, 9-2-3};",
             "x{3,-3,14,20,512,3,4}"},
            {"@ms(2) += a : 9223372036854775806<=i<=9223372036854775807;", "a*2"},
            {"@ms(2) = x{10}, x{9}, X; // a comment", "X, x{9}, x{10}"},
            {"call F(2, 3); F(1, 1); } def F(p, q) { @ms(2) += y{p}*q;", "y{1}, y{2}*3"},
        };
        for (const auto& [body, objects] : bodies) {
            QCOMPARE(inner_objects(in_main(body)), objects);
        }
    }

    void reads_nested_membranes() {
        const System system = read_plingua(
            "m.pli",
            "@variant<membrane_division> def main() { @ms(h) += b; @mu = [+[a -[]'h]'h []'k]'skin; }");
        std::string text;
        for (const Membrane& membrane : system.membranes) {
            text += std::to_string(membrane.parent) + charge_sign(membrane.charge) +
                    system.labels[membrane.label] + "(" + multiset_text(system, membrane.objects) + ") ";
        }
        QCOMPARE(text, "0skin(#) 0+h(a, b) 1-h(b) 0k(#) ");
    }

    void reads_files_as_editors_save_them() {
        QCOMPARE(inner_objects("\xEF\xBB\xBF/* P\xE9rez, P\xC3\xA9rez */\r\n@model<membrane_division>\r\n"
                               "@include \"membrane_division_model.pli\"\r\n"
                               "def main() // x\r{ @mu = [[]'2]'1;\xC2\xA0@ms(2) = a; }"),
                 "a");
    }

    void names_the_place_and_text_of_a_mistake() {
        const auto failure = failure_of(
            [] { read_plingua("m.pli", in_main("/* \xC3\xA9 */\t[a --> b]'2\r\n  [b --> c]'2;")); });
        QCOMPARE(failure.value().what(),
                 "m.pli:4:3: Expected ';', but found '['.\n      [b --> c]'2;\n      ^");

        const std::vector<std::pair<std::string, std::string>> mistakes{
            {"/* \xC3\xA9 */ [a --> b{k}]'2;", "m.pli:3:18: 'k' has no value"},
            {"[a --> b];", "3:10: Expected the membrane's label"},
            {"[a, b --> c]'2;", "3:1: A rule of membrane_division has exactly one object"},
            {"[a*2 --> c]'2;", "3:2: A rule of membrane_division has exactly one object"},
            {"[a]'2 --> [b]'3;", "3:15: A rule cannot change a label"},
            {"[a]'2 --> [b][c][d];", "3:11: No rule of membrane_division"},
            {"a []'2 --> b;", "3:12: A send-in rule"},
            {"[a --> b]\xE2\x80\x99"
             "2;",
             "3:10: Outside comments"},
            {"@ms(3) = a;", "3:1: No membrane of @mu is labelled '3'"},
            {"@ms(2) = a*-1;", "cannot be -1 copies of 'a'"},
            {"@ms(2) = a{1/0};", "3:13: This divides by 0"},
            {"@ms(2) = a{2^63};", "does not fit in 64 bits"},
            {"@ms(2) = a{99999999999999999999};", "'99999999999999999999' is not a whole number"},
            {"@ms(2) += a*2^62 : 1<=i<=4;", "2^64 copies"},
            {"call Missing();", "3:6: There is no function 'Missing'"},
            {"call main(1);", "'main' takes 0 arguments, but is given 1"},
            {"} def main() {", "'main' is defined twice"},
            {"/* open", "3:1: This comment never ends"},
            {"{", "2:12: This '{' is never closed"},
        };
        for (const auto& mistake : mistakes) {
            VERIFY_REFUSED(bad_input, mistake.second, read_plingua("m.pli", in_main(mistake.first)));
        }
    }

    void refuses_other_kinds_of_file() {
        VERIFY_REFUSED(bad_input, "1:8: This model is of the kind 'transition'",
                       read_plingua("m", "@model<transition>"));
        VERIFY_REFUSED(bad_input, "Expected '@model<membrane_division>'", read_plingua("m", ""));
        VERIFY_REFUSED(bad_input, "no 'def main()'", read_plingua("m", "@model<membrane_division>"));
        VERIFY_REFUSED(bad_input, "no membranes",
                       read_plingua("m", "@model<membrane_division> def main() {}"));
        VERIFY_REFUSED(bad_input, "functions of 'other.pli'", read_plingua("m", "@include \"other.pli\""));
    }

    void stops_at_its_limits() {
        const auto read = [](const std::string& body) {
            read_plingua("m.pli", in_main(body), {100, 10'000});
        };
        read("[a{i} --> b]'2 : 1<=i<=100;");
        VERIFY_REFUSED(bad_input, "3:1: Here the model expands to more than 100 rules",
                       read("[a{i} --> b]'2 : 0<=i<=100;"));
        VERIFY_REFUSED(bad_input, "more than 10000 statements", read("{} : 1<=i<=2^62;"));
        VERIFY_REFUSED(bad_input, "Does a function call itself?", read("call main();"));
        VERIFY_REFUSED(bad_input, "more than 500 deep", read("@ms(2) = a{" + std::string(100'000, '(')));
        VERIFY_REFUSED(bad_input, "more than 500 deep", read("@mu = " + std::string(100'000, '[')));
        VERIFY_REFUSED(bad_input, "more than 500 deep", read(std::string(100'000, '{')));
    }

    void reads_dimacs_with_its_quirks() {
        for (const char* text : {
                 "p cnf 3 2\n1 -2 0\n3 0\n",
                 "\357\273\277c 0 p\r\nc\r\np  cnf\t3  2 \r\n 1 -2 0\r\n\r\ncomment\r\n+3 0\r\n\x1A",
                 "p cnf 3 2\n1\n-2\n0 3",
                 "p cnf 3 2\r1 -2 0\r3 0\r%\r0\r",
                 "1 -2 0 c no header\n3 0",
             }) {
            const Formula formula = read_dimacs("f.cnf", text);
            QCOMPARE(formula.variables, 3);
            QCOMPARE(formula.clauses, (Clauses{{1, -2}, {3}}));
            QVERIFY(formula.warnings.empty());
        }
        QCOMPARE(read_dimacs("f.cnf", "p cnf 1 2\n1 0\n0\n").clauses, (Clauses{{1}, {}}));
    }

    void warns_when_dimacs_disagrees_with_its_header() {
        const auto warning = [](const char* text) {
            return QString::fromStdString(read_dimacs("f.cnf", text).warnings.at(0));
        };
        QVERIFY(warning("c\np cnf 2 3\n1 2 0")
                    .startsWith("f.cnf:2:1: The header declares 3 clauses, but the file has 1"));
        QVERIFY(warning("p cnf 2 1\n1 5 0").contains("the clauses use 5"));
        QVERIFY(warning("p cnf 2 1\n1 2 0\n0").contains("lone 0"));
    }

    void refuses_what_is_not_dimacs() {
        VERIFY_REFUSED(bad_input, "f:2:3: Expected a literal, such as 3 or -3, but found 'x2'",
                       read_dimacs("f", "p cnf 2 1\n1 x2 0"));
        VERIFY_REFUSED(bad_input, "found 'wcnf'", read_dimacs("f", "p wcnf 2 1"));
        VERIFY_REFUSED(bad_input, "found the end of the file", read_dimacs("f", "p cnf 2"));
        VERIFY_REFUSED(bad_input, "found '-2147483648'", read_dimacs("f", "-2147483648 0"));
        VERIFY_REFUSED(bad_input, "one 'p cnf' line", read_dimacs("f", "p cnf 1 1\np cnf 1 1"));
        VERIFY_REFUSED(bad_input, "There is no formula", read_dimacs("f", "c only this\n"));
    }
};

QTEST_GUILESS_MAIN(PsystemReadersTest)
#include "psystem_readers_test.moc"
