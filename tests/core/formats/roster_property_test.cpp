#include "roster_text.hpp"

#include "tests/support/refusal/refusal.hpp"

#include <QTest>

#include <algorithm>
#include <random>

using namespace warproom;

namespace {

/// A random class, saved in a random one of the ways in which people save it.
class SavedRoster {
public:
    explicit SavedRoster(unsigned seed) : random_(seed) {
        const bool is_western = chance(2);
        std::vector<QStringList> columns = make_columns(is_western);
        std::ranges::shuffle(columns, random_);
        const QString text = write(columns);
        if (is_western) {
            file = text.toLatin1();
        } else {
            using enum QStringConverter::Encoding;
            file = encoded(text, pick({Utf8, Utf16LE, Utf16BE}), chance(2));
        }
    }

    std::vector<RosterEntry> students;
    QByteArray file;

private:
    bool chance(unsigned one_in) { return random_() % one_in == 0; }

    template <class T>
    T pick(std::initializer_list<T> choices) {
        return std::data(choices)[random_() % choices.size()];
    }

    /// Each begins with its heading.
    std::vector<QStringList> make_columns(bool is_western) {
        const auto headings = pick<QStringList>(
            {{"First name", "Surname", "Username", "Email address", "ID number", "Section", "Lab 1, part 2"},
             {"Nombre", "Apellido(s)", "Nombre de usuario", "Correo electrónico", "Número de ID", "Sección",
              "Nota"},
             {"Prénom", "Nom", "Nom d'utilisateur", "Adresse de courriel", "Numéro d'étudiant", "Groupes",
              "Note"},
             {"Vorname", "Name", "Anmeldename", "E-Mail-Adresse", "Matrikelnummer", "Gruppe", "Bewertung"}});
        std::vector<QStringList> columns;
        for (QString heading : headings) {
            heading.replace(" ", pick({" ", "_", "  ", ""}));
            columns.push_back({pick({heading, heading.toUpper(), heading.toLower()})});
        }
        for (auto number = 1 + random_() % 12; number > 0; --number) {
            const QString tag = QString::number(number);
            const QStringList cells{
                pick({"Given", "Givén Ñame", "Given \"G\"", is_western ? "Gïven" : "Gịven 名"}),
                pick({"Family", "O'Family", "Family, Jr.", "Fa;mi|ly:"}) + tag,
                "student" + tag,
                "student" + tag + "@example.test",
                "000" + tag,
                pick({"Lab A", "Lab B, late", ""}),
                pick({"9,5", "", "two\nlines"})};
            for (std::size_t index = 0; index < columns.size(); ++index) {
                columns[index].append(cells[static_cast<int>(index)]);
            }
            students.push_back({(cells[0] + " " + cells[1]).toStdString(), cells[2].toStdString(),
                                cells[3].toStdString(), cells[4].toStdString(), cells[5].toStdString()});
        }
        return columns;
    }

    QString write(const std::vector<QStringList>& columns) {
        const QString separator = pick({",", ";", "\t", "|", ":"});
        const QString line_end = pick({"\n", "\r\n", "\r"});
        QString text = chance(5) ? "sep=" + separator + line_end : "";
        text += chance(3) ? "Class list: term 1, all; by name" + line_end + line_end : "";
        for (int row = 0; row < columns.front().size(); ++row) {
            QStringList cells;
            for (const QStringList& column : columns) {
                QString cell = column[row];
                if (cell.contains(separator) || cell.contains('\n') || chance(4)) {
                    cell = '"' + cell.replace('"', "\"\"") + '"';
                }
                cells.append(chance(6) ? " " + cell + " " : cell);
            }
            text += cells.join(separator) + line_end;
            text += chance(8) ? separator.repeated(pick({0, 2, 6})) + line_end : "";
        }
        return chance(3) ? text.chopped(line_end.size()) : text;
    }

    std::mt19937 random_;
};

} // namespace

class RosterPropertyTest : public QObject {
    Q_OBJECT

private slots:
    void how_a_roster_is_saved_does_not_matter() {
        for (unsigned seed = 0; seed < 1000; ++seed) {
            const SavedRoster saved(seed);
            const QString label = QString("seed %1: ").arg(seed);
            QCOMPARE(label + reading_of(saved.file), label + summary(saved.students));
        }
    }

    void a_damaged_file_is_read_or_refused_as_bad_input() {
        int refusals = 0;
        for (unsigned seed = 0; seed < 1000; ++seed) {
            std::string file = SavedRoster(seed).file.toStdString();
            std::mt19937 random(seed);
            file[random() % file.size()] = static_cast<char>(random());
            file.erase(random() % file.size(), random() % 8);
            if (const auto failure = failure_of([&] { read_roster(file); })) {
                QVERIFY2(failure->cause() == Cause::bad_input, failure->what());
                ++refusals;
            }
        }
        QVERIFY(refusals > 0);
    }
};

QTEST_APPLESS_MAIN(RosterPropertyTest)
#include "roster_property_test.moc"
