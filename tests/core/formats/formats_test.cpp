#include "roster_text.hpp"

#include "tests/support/refusal/refusal.hpp"

#include <QFile>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QTest>

using namespace warproom;

namespace {

void add_case(const char* name, const QByteArray& file, const char* expected) {
    QTest::newRow(name) << file << expected;
}

void add_columns() {
    QTest::addColumn<QByteArray>("file");
    QTest::addColumn<QString>("expected");
}

QByteArray sample(const QString& name) {
    QFile file(SAMPLE_ROSTERS "/" + name);
    return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
}

} // namespace

class FormatsTest : public QObject {
    Q_OBJECT

private slots:
    void keeps_cells_as_they_stand() {
        const Table table = read_table("\xEF\xBB\xBFTitle \"x\n\na;b\n 1,5 ;\"x;\"\"y\"\"\r\nz\"\n;\n007;\n",
                                       [](const TableRow& row) { return row.cells.front() == "a" ? 1 : 0; });
        QCOMPARE(table.dialect.separator, ';');
        QVERIFY(table.dialect.has_byte_order_mark);
        QCOMPARE(table.header.number, 3U);
        QCOMPARE(table.rows.size(), 2U);
        QCOMPARE(table.rows[0].cells, (std::vector<std::string>{" 1,5 ", "x;\"y\"\r\nz"}));
        QCOMPARE(table.rows[1].number, 6U);
        QCOMPARE(table.rows[1].cells, (std::vector<std::string>{"007", ""}));
    }

    void reads_data() {
        add_columns();
        add_case(
            "Canvas",
            "Student,ID,SIS User ID,SIS Login ID,Section,Quiz (1)\n,,,,,Manual Posting\n"
            "  Points Possible,,,,,5\n\"One, Jr., Given\",71,001,s1,A,4\n\"Student, Test\",79,,ab12,A,\n",
            "Given One, Jr.|s1||001|A");
        add_case("Canvas's own id", "Student,ID,Login\nPoints Possible,,\n\"One, Given, Jr.\",71,s1\n",
                 "Given One, Jr.|s1|||");
        add_case("a plain id", "Name,ID\n\"Given One, Jr.\",071\n", "Given One, Jr.|||071|");
        add_case("Blackboard",
                 "Last Name\tFirst Name\tUsername\nOne\tGiven\ts1\nX_PreviewUser\tY\tt_previewuser\n",
                 "Given One|s1|||");
        add_case("Classroom",
                 "Last Name,First Name,Email Address,Q\nDate,,,x\nPoints,,,5\nDate,Given,s1@x.test,1",
                 "Given Date||s1@x.test||");
        add_case("Moodle's worksheet",
                 "ID,Vollständiger Name,E-Mail-Adresse\nTeilnehmer/in8,Given One,s1@x.test",
                 "Given One||s1@x.test||");
        add_case("Spanish",
                 "Nombre;Apellido(s);Número de ID;Dirección de correo;Grupos\nGiven;One;01;s1@x.test;A",
                 "Given One||s1@x.test|01|A");
        add_case("two family names", "Segundo apellido;Primer apellido;Nombre;Usuario\nTwo;One;Given;s1",
                 "Given One Two|s1|||");
        add_case("French", "Nom;Prénom;N° étudiant;Nom d’utilisateur;Groupe\nOne;Given;01;s1;A",
                 "Given One|s1||01|A");
        add_case("German", "Name;Vorname;Matrikel-Nr.;Anmeldename;Gruppe\nOne;Given;01;s1;A",
                 "Given One|s1||01|A");
        add_case("addresses alone", "Section,A\nemail\ns1@x.test\nGiven <s2@x.test>\nmailto:s3@x.test",
                 "||s1@x.test|| / ||s2@x.test|| / ||s3@x.test||");
        add_case("titles",
                 "\"CUDA\" list\nName,CUDA,Section,A\nEmail,t@x.test\n\nStudent,\nName,Login\nOne,s1",
                 "One|s1|||");
        add_case("announced separator", "sep=~\r\nName~Login\r\nOne;Two~s1\r\n", "One;Two|s1|||");
        add_case("a header again, totals and a fence", "```\nName,ID\nOne,1\nName,ID\nTwo,2\nTotal,3\n```\n",
                 "One|||1| / Two|||2|");
        add_case("a row twice", "Name,Login\nOne,s1\nOne,s1\n", "One|s1|||");
        add_case("staff", "Login,Role\nt1,Teacher\ns1,Student\n", "|s1|||");
        add_case("separators after rows", "Name,Login\nOne,s1,\nTwo,s2,\n", "One|s1||| / Two|s2|||");
        add_case("section before group", "Group,Login,Section\nG,s1,A", "|s1|||A");
        add_case("an empty column gives way", "Group,Login,Section\nG,s1,", "|s1|||G");
        add_case("ids from spreadsheets", "ID\n\"=\"\"001\"\"\"\n'002\n3.0\nE04",
                 "|||001| / |||002| / |||3| / |||E04|");
        add_case("pasted text", "Name,Login\n\" Give\u0301n\u00A0 O’One\n\",\u200Bs1 ", "Givén O'One|s1|||");
        add_case("Windows-1252", "Name,Login\n\x8Aiv\xE9n \x8Cne,s1", "Šivén Œne|s1|||");
    }
    void reads() {
        QFETCH(QByteArray, file);
        QFETCH(QString, expected);
        QCOMPARE(reading_of(file), expected);
    }

    void refuses_data() {
        add_columns();
        add_case("empty", "", "is empty");
        add_case("blank", "\xEF\xBB\xBF\r\n,,\n", "is empty");
        add_case("huge", QByteArray(largest_table_bytes + 1, 'a'), "larger than 8 MiB");
        add_case("too long", "Login\n" + QByteArray("a\n").repeated(most_table_rows + 1),
                 "Row 20002 is past");
        add_case("too wide", "Login\n" + QByteArray(most_table_columns, ','), "Row 2 has more than");
        add_case("xlsx", "PK\x03\x04...", "workbook (.xlsx");
        add_case("xls", "\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1", "save it as 'CSV UTF-8'");
        add_case("web page", " <html><table>", "web page");
        add_case("binary", QByteArray(100, '\0'), "not text");
        add_case("cut UTF-16", encoded("Login\ns1", QStringConverter::Utf16LE, true).chopped(1),
                 "Line 2 is not valid");
        add_case("mixed encodings", "Name,Login\nGivén,s1\nGiv\xE9n,s2", "Line 3 is not UTF-8");
        add_case("Cyrillic code page", "Name,Login\n\xD2\xE5\xF1\xF2,s1", "Line 2 is in an encoding");
        add_case("Macintosh code page", "Name,Login\rGiv\x8En,s1", "Line 2 is in an encoding");
        add_case("no header", "One,s1@x.test\n", "Row 1 should be the header");
        add_case("names alone", "Title\nFirst name,Last name\nGiven,One\n", "Row 2 should be the header");
        add_case("no students", "Name,Login\nPoints,\n", "no student follows");
        add_case("rival columns", "Email,Correo\na@x.test,b@x.test", "row 2 has different values");
        add_case("open quote", "Name,Login\n\n\"One,s1\n\"Two\",s2", "Row 3 has a quote");
        add_case("quote over two rows", "Name,Login\n\"One,s1\nTwo\",s2", "takes in the next row");
        add_case("unquoted comma", "Name,Login,Mark\nOne,s1,\nTwo,Jr,s2,", "Row 3 has 4 cells");
        add_case("cut short", "Name,Login,Section\nOne,s1,A\nTwo,s", "Row 3 has 2 cells");
        add_case("another separator", "Mark,Login\n1,s1\n2;s2", "Row 3 has 1 cell,");
        add_case("nothing to know by", "Name,Login\nOne,s1\nTwo,-", "Row 3 ('Two') has no login");
        add_case("one login twice", "Name,Login\nOne,s1\nTwo,S1", "Row 3 has the same login as row 2");
        add_case("bad login", "Name,Login\nOne,s 1", "Row 2 has a bad value under 'Login'");
        add_case("bad email", "Email\ns1.x.test", "not one email address");
        add_case("rounded id", "ID\n1.20E+07", "rounded");
        add_case("formula error", "Name,ID\n#REF!,1", "spreadsheet's error");
        add_case("control codes", "Name,ID\n\x1B[1mOne,1", "control codes");
    }
    void refuses() {
        QFETCH(QByteArray, file);
        QFETCH(QString, expected);
        VERIFY_REFUSED(bad_input, expected.toStdString(), read_roster(file.toStdString()));
    }

    void warns_of_damaged_names() {
        QCOMPARE(read_roster("Voornaam,Surname,Login\nGiven,One,s1").warnings.size(), 1U);
        const Roster roster = read_roster("Name,Login\nOne,s1\nTw?,s2\n");
        QCOMPARE(roster.rows.size(), 2U);
        QCOMPARE(roster.warnings.size(), 1U);
        QCOMPARE(roster.warnings[0].number, 3U);
    }

    void reads_the_sample_exports() {
        const QJsonObject expected = QJsonDocument::fromJson(sample("expected.json")).object();
        if (expected.isEmpty()) {
            QSKIP("There are no sample exports beside the checkout.");
        }
        const QJsonObject files = expected["files"].toObject();
        QVERIFY(!files.isEmpty());
        for (const QString& name : files.keys()) {
            const QJsonValue facts = files[name];
            std::vector<RosterEntry> students;
            for (const QJsonValue student : expected["students"].toArray()) {
                const auto field = [&](const char* key) {
                    return facts["fields"].toArray().contains(key) ? student[key].toString().toStdString()
                                                                   : "";
                };
                students.push_back({student["full_name"].toString().toStdString(), field("login"),
                                    field("email"), field("student_id"), field("section")});
            }
            QCOMPARE(name + reading_of(sample(name)), name + summary(students));

            const Roster roster = read_roster(sample(name).toStdString());
            QJsonArray skipped;
            for (const RowNote& note : roster.skipped) {
                skipped.append(static_cast<int>(note.number));
            }
            QCOMPARE(skipped, facts["non_student_rows"].toArray());
            QCOMPARE(QString(QChar(roster.dialect.separator)), facts["separator"].toString());
            QCOMPARE(roster.dialect.has_byte_order_mark, facts["bom"].toBool());
        }
    }
};

QTEST_APPLESS_MAIN(FormatsTest)
#include "formats_test.moc"
