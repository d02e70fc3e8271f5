// The engines that run on the CPU. The CUDA engine is compared with the plain one in tests/app/psystem.

#include "core/home/files.hpp"
#include "core/process/capture.hpp"
#include "gpu/workloads/psystem/engines/cross_check.hpp"
#include "gpu/workloads/psystem/readers/plingua.hpp"
#include "gpu/workloads/psystem/sat_family.hpp"
#include "tests/support/refusal/refusal.hpp"

#include <QTest>

#include <set>
#include <span>

using namespace warproom;
using namespace warproom::psystem;

namespace {

const std::array<EngineMaker, 2> engines{make_plain_engine, make_cpu_engine};

bool wants_large() {
    return qEnvironmentVariableIsSet("WARPROOM_TEST_LARGE");
}

System model(const std::string& body) {
    return read_plingua("m.pli", "@model<membrane_division> def main() {" + body + "}");
}

System model_in(const Path& file) {
    return read_plingua(file, read_file(file).value());
}

/// As @mu would write it, and the environment after it.
std::string picture(const System& system, Engine& engine) {
    const std::vector<Membrane> line = engine.membranes(0, most_membranes);
    std::vector<std::string> children(line.size());
    std::string text;
    for (std::size_t position = line.size(); position-- > 0;) {
        const Membrane& membrane = line[position];
        text = charge_sign(membrane.charge) + "[" + multiset_text(system, membrane.objects) +
               children[position] + "]";
        children[membrane.parent].insert(0, " " + text);
    }
    return text + " " + multiset_text(system, engine.progress().environment);
}

/// The lines of one of pLinguaCore's final configurations, with membranes and objects in a fixed order.
QStringList sorted_lines(const QStringList& lines) {
    QStringList sorted;
    for (const QString& line : lines) {
        QStringList words = line.split(' ', Qt::SkipEmptyParts);
        words.sort();
        sorted << words.join(' ');
    }
    sorted.sort();
    return sorted;
}

QStringList final_lines(const System& system, Engine& engine) {
    QStringList lines;
    for (const Membrane& membrane : engine.membranes(0, most_membranes)) {
        constexpr std::array numbers{"0", "1", "-1"};
        std::string line = "label=" + system.labels[membrane.label] +
                           " charge=" + numbers.at(static_cast<std::size_t>(membrane.charge)) + " :";
        for (const auto& [object, count] : membrane.objects) {
            line += " " + system.objects[object] + "*" + std::to_string(count);
        }
        lines << QString::fromStdString(line);
    }
    return sorted_lines(lines);
}

struct Decision {
    std::string environment;
    std::uint64_t solutions = 0;
    std::uint64_t membranes = 0;
};

Decision decide(const Formula& formula) {
    const System system = read_plingua("family", sat_model(formula));
    const auto engine = make_cpu_engine(system, {});
    engine->advance(100);
    Decision decision{multiset_text(system, engine->progress().environment), 0, engine->progress().membranes};
    for (const Group& group : engine->census().groups) {
        decision.solutions += group.charge == Charge::positive ? group.membranes : 0;
    }
    return decision;
}

std::string ask_minisat(const Formula& formula) {
    std::string text =
        "p cnf " + std::to_string(formula.variables) + " " + std::to_string(formula.clauses.size());
    for (const std::vector<int>& clause : formula.clauses) {
        text += "\n";
        for (const int literal : clause) {
            text += std::to_string(literal) + " ";
        }
        text += "0";
    }
    const std::optional<int> status = run_and_capture({.program = "minisat"}, text + "\n").status.code;
    return status == 10 ? "Yes" : status == 20 ? "No" : "minisat failed";
}

} // namespace

class PsystemEnginesTest : public QObject {
    Q_OBJECT

private slots:
    void take_one_step_as_defined() {
        const std::vector<std::pair<std::string, std::string>> cases{
            // Every copy evolves, once, and only under the charge that the rule names.
            {"@mu = [a*3, b +[a]'1]'1; [a --> b*2]'1; [b --> c]'1;", "[b*6, c +[a]] #"},
            // One rule a membrane that is not an evolution; the first in the file wins an object.
            {"@mu = [[a*3, b]'2]'1; [a]'2 --> +[]x; [b]'2 --> -[]y; [a --> c]'2;", "[x +[b, c*2]] #"},
            {"@mu = [[a*3, b]'2]'1; [a --> c]'2; [a]'2 --> +[]x; [b]'2 --> -[]y;", "[y -[c*3]] #"},
            // Children choose before their parent, earlier siblings first, and a send-in is the receiver's
            // rule.
            {"@mu = [a*3, b []'2 []'2]'1; [a --> p]'1; [b]'1 --> +[]out; a[]'2 --> [c];", "+[p [c] [c]] out"},
            {"@mu = [a, b []'2 []'2 []'2]'1; a[]'2 --> +[x]; b[]'2 --> -[y];", "[# +[x] -[y] [#]] #"},
            // Dissolution and division act on evolved objects, inner membranes first.
            {"@mu = [[d, a [d [z]'4]'3]'2]'1; [d]'2 --> p; [d]'3 --> q; [a --> b]'2;", "[b, p, q [z]] #"},
            {"@mu = [[d, a [d]'3 [s]'3]'2]'1; [d]'2 --> +[l]-[r]; [d]'3 --> [x][y]; [a --> b]'2; [s]'3 --> "
             "[]t;",
             "[# +[b, l, t [x] [y] [#]] -[b, r, t [x] [y] [#]]] #"},
            // The skin neither divides, dissolves nor takes in.
            {"@mu = [a, b]'1; [a]'1 --> [x][y]; [a]'1 --> x; a[]'1 --> [x]; [b --> c]'1;", "[a, c] #"},
            // An evolution's charge counts unless another rule sets one.
            {"@mu = [[a*2, b]'2 [a, s]'2]'1; [b]'2 --> -[y]; [a]'2 --> +[x]; [s]'2 --> [];",
             "[# -[x*2, y] [x]] #"},
        };
        for (const EngineMaker& make : engines) {
            for (const auto& [body, expected] : cases) {
                const System system = model(body);
                const auto engine = make(system, {});
                engine->advance(1);
                QCOMPARE(picture(system, *engine), expected);
            }
        }
    }

    void halt_when_no_rule_applies() {
        const System ending = model("@mu = [a{0}]'1; [a{i} --> a{i+1}]'1 : 0<=i<5;");
        const System endless = model("@mu = [a]'1; [a --> a]'1;");
        for (const EngineMaker& make : engines) {
            const auto engine = make(ending, {});
            engine->advance(4);
            QVERIFY(!engine->progress().halted);
            engine->advance(1);
            QVERIFY(engine->progress().halted);
            engine->advance(9);
            QCOMPARE(engine->progress().steps, 5U);
            const auto other = make(endless, {});
            other->advance(50);
            QVERIFY(!other->progress().halted && other->progress().steps == 50);
        }
    }

    void a_seed_reaches_every_maximal_choice() {
        const System system = model("@mu = [a*2]'1; [a --> b]'1; [a --> c]'1; [a]'1 --> []d;");
        std::set<std::string> outcomes;
        for (std::uint64_t seed = 0; seed < 100; ++seed) {
            const auto engine = make_plain_engine(system, {.seed = seed});
            engine->advance(1);
            outcomes.insert(picture(system, *engine));
        }
        QCOMPARE(outcomes, (std::set<std::string>{"[b*2] #", "[b, c] #", "[c*2] #", "[b] d", "[c] d"}));
    }

    void say_where_counts_or_memory_ran_out() {
        const System doubling = model("@mu = [[a]'2]'1; [a --> a*2]'2;");
        const System dividing = model("@mu = [[a]'2]'1; [a]'2 --> [a][a];");
        for (const EngineMaker& make : engines) {
            VERIFY_REFUSED(bad_input, "2^64 copies in step 64, with 2 membranes",
                           make(doubling, {})->advance(99));
            const auto engine = make(dividing, {.memory = 4U << 20U});
            const std::string message = failure_of([&] { engine->advance(99); }).value().what();
            const Progress& progress = engine->progress();
            QVERIFY(progress.steps > 10 && progress.membranes == (1ULL << progress.steps) + 1);
            QVERIFY2(message.find("out of memory in step " + std::to_string(progress.steps + 1) + ", with " +
                                  with_commas(progress.membranes)) != std::string::npos,
                     message.c_str());
        }
    }

    void agree_on_random_systems() {
        Compared compared;
        for (std::uint64_t seed = 0; seed < (wants_large() ? 3000 : 300); ++seed) {
            const auto failure = failure_of([&] { cross_check(seed, make_cpu_engine, compared); });
            QVERIFY2(!failure, failure ? failure->what() : "");
        }
        QVERIFY(compared.steps > 3000 && compared.membranes > 100'000 && compared.overflows > 10);
    }

    void the_cross_check_notices_a_wrong_engine() {
        Compared compared;
        const EngineMaker unseeded = [](const System& system, const Settings&) {
            return make_cpu_engine(system, {});
        };
        VERIFY_REFUSED(internal, "differs from the plain one", cross_check(3, unseeded, compared));
    }

    void run_the_bundled_models() {
        for (const auto& [name, steps] :
             {std::pair{"tutorial.pli", 8U}, {"sat.pli", 8U}, {"subset-sum.pli", 13U}}) {
            const System system = model_in(Path(BUNDLED) / name);
            const auto engine = make_cpu_engine(system, {});
            engine->advance(100);
            QCOMPARE(engine->progress().steps, steps);
            QCOMPARE(multiset_text(system, engine->progress().environment), "Yes");
        }
        QCOMPARE(decide(read_dimacs("", read_file(BUNDLED "/queens.cnf").value())).solutions, 2U);
        QCOMPARE(decide(read_dimacs("", read_file(BUNDLED "/pigeons.cnf").value())).environment, "No");

        std::string too_light = read_file(BUNDLED "/subset-sum.pli").value();
        const System system = read_plingua("", too_light.replace(too_light.find("k = 100"), 7, "k = 20"));
        const auto engine = make_cpu_engine(system, {});
        engine->advance(100);
        QCOMPARE(multiset_text(system, engine->progress().environment), "No");
    }

    void match_other_simulators_data() {
        QTest::addColumn<int>("steps");
        QTest::addColumn<QString>("environment");
        QTest::addColumn<int>("membranes");
        QTest::newRow("sat_cell_division0") << 41 << "Yes, t" << 65;
        QTest::newRow("sat_cell_division1") << 37 << "t, yes" << 17;
        QTest::newRow("sat_cell_division2") << 22 << "yes" << 17;
        QTest::newRow("sat_6_32") << 99 << "Yes, t" << 65;
        QTest::newRow("sat_m18") << 161 << "No" << 65;
        QTest::newRow("sat_m20") << 171 << "Yes, t" << 257;
        QTest::newRow("sat_m22") << 117 << "Yes, t" << 1025;
        QTest::newRow("sat_m24") << 127 << "Yes, t" << 4097;
        QTest::newRow("sat_o18") << 186 << "Yes, t" << 2049;
        QTest::newRow("queens2") << 41 << "No" << 1;
        QTest::newRow("queens3") << 117 << "No" << 1;
        if (wants_large()) {
            QTest::newRow("sat_m28") << 147 << "Yes, t" << 65'537;
            QTest::newRow("sat_m29") << 152 << "Yes, t" << 131'073;
            QTest::newRow("queens4") << 256 << "Yes" << 3; // the skin and the two solutions
        }
    }

    void match_other_simulators() {
        if (!std::filesystem::exists(SAMPLES)) {
            QSKIP("The sample models are not beside the checkout.");
        }
        const std::string name = QTest::currentDataTag();
        const System system = model_in(SAMPLES "/models/" + name + ".pli");
        const std::optional<std::string> last = read_file(SAMPLES "/final/" + name + ".txt");
        for (const EngineMaker& make : std::span(engines).subspan(last ? 0 : 1)) {
            const auto engine = make(system, {});
            engine->advance(1000);
            QVERIFY(engine->progress().halted);
            QTEST(static_cast<int>(engine->progress().steps), "steps");
            QTEST(QString::fromStdString(multiset_text(system, engine->progress().environment)),
                  "environment");
            QTEST(static_cast<int>(engine->progress().membranes), "membranes");
            if (last) {
                const QStringList lines = QString::fromStdString(*last).split('\n', Qt::SkipEmptyParts);
                QCOMPARE(final_lines(system, *engine), sorted_lines(lines.sliced(1)));
            }
        }
    }

    void start_the_largest_samples() {
        if (!std::filesystem::exists(SAMPLES)) {
            QSKIP("The sample models are not beside the checkout.");
        }
        for (const auto& [name, membranes] : {std::pair{"test32768", 33U}, {"sat_5_queen_v2", 5U}}) {
            const System system = model_in(Path(SAMPLES) / "models" / (std::string(name) + ".pli"));
            const auto engine = make_cpu_engine(system, {});
            engine->advance(5);
            QCOMPARE(engine->progress().membranes, membranes);
        }
    }

    void decide_the_sample_formulas() {
        if (!std::filesystem::exists(SAMPLES)) {
            QSKIP("The sample formulas are not beside the checkout.");
        }
        const std::map<std::string, std::uint64_t> solutions{
            {"example2", 0}, {"in_m18", 0},  {"in_m24", 3620}, {"quinn", 9},
            {"hole4", 0},    {"uf20-01", 8}, {"uf20-02", 29},  {"in_m33", 1'848'350}};
        for (const auto& [name, count] : solutions) {
            const Formula formula = read_dimacs(name, read_file(SAMPLES "/cnf/" + name + ".cnf").value());
            if (formula.variables <= 16 || wants_large()) {
                const Decision decision = decide(formula);
                QCOMPARE(decision.solutions, count);
                QCOMPARE(decision.environment, find_program("minisat") ? ask_minisat(formula)
                                               : count > 0             ? "Yes"
                                                                       : "No");
                QCOMPARE(decision.membranes, (1ULL << formula.variables) + 1);
            }
        }
    }

    void agree_with_minisat_on_random_formulas() {
        if (!find_program("minisat")) {
            QSKIP("minisat is not installed.");
        }
        int satisfiable = 0;
        for (int seed = 0; seed < 200; ++seed) {
            const int variables = 1 + seed % 12;
            const Formula formula = random_formula(variables, variables * (3 + seed % 5), seed);
            const std::string answer = ask_minisat(formula);
            QCOMPARE(decide(formula).environment, answer);
            satisfiable += answer == "Yes" ? 1 : 0;
        }
        QVERIFY(satisfiable > 50 && satisfiable < 150);
    }

    void decide_degenerate_formulas() {
        QCOMPARE(decide({0, {}}).environment, "Yes");
        QCOMPARE(decide({2, {{1}, {}}}).environment, "No");
        QCOMPARE(decide({2, {{1, -1}, {2, 2}}}).solutions, 2U);
        VERIFY_REFUSED(bad_input, "needs 2^32 membranes", sat_model({32, {}}));
    }
};

QTEST_GUILESS_MAIN(PsystemEnginesTest)
#include "psystem_engines_test.moc"
