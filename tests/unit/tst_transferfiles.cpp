#include "model/json.h"
#include "model/jsonwriter.h"
#include "ops/transfer/exportwriter.h"
#include "ops/transfer/importfile.h"
#include "support/testmain.h"

#include <QRegularExpression>
#include <QStringEncoder>
#include <QTest>

#include <random>

using namespace laneway;

namespace {

/// Each entry as "line:members" or "line!error", with | between; or the refusal of the whole.
QString read(const QByteArray &bytes)
{
    const Result<ImportFile> file = ImportFile::read(bytes.toStdString());
    if (!file)
        return QString::fromStdString(file.error().message);
    QStringList entries;
    for (const ImportFile::Entry &entry : file->entries) {
        entries << QString::number(entry.line)
                       + QString::fromStdString(entry.members
                                                    ? ':' + *entry.members
                                                    : '!' + entry.members.error().message);
    }
    return entries.join('|').replace('"', '\'');
}

/// Files are written here with single quotes for double ones.
QByteArray file(QByteArray text)
{
    return text.replace('\'', '"');
}

void row(const char *name, const QByteArray &text, const char *expected)
{
    QTest::newRow(name) << file(text) << expected;
}

} // namespace

class TransferFilesTest : public QObject
{
    Q_OBJECT

private slots:
    void readsFilesAsPeopleSaveThem_data()
    {
        QTest::addColumn<QByteArray>("bytes");
        QTest::addColumn<QString>("expected");

        row("lines", "{'payload':1.10,'partition':'a'}\n{'payload':2}",
            "1:'payload':1.10,'partition':'a'|2:'payload':2");
        row("mark, CRLF, blank lines", "\xEF\xBB\xBF\r\n{'payload':1}\r\n\r\n{'payload':2}\r\n",
            "2:'payload':1|4:'payload':2");
        row("CR alone", "{'payload':1}\r{'payload':2}\r", "1:'payload':1|2:'payload':2");
        row("one line", "{'payload':1}", "1:'payload':1");
        row("bare events", "{'type':'a','data':1}\n{'type':'b'}",
            "1:'payload':{'type':'a','data':1}|2:'payload':{'type':'b'}");
        row("an event with only id and data", "{'id':7,'data':1}", "1:'payload':{'id':7,'data':1}");
        row("arrays as lines", "[1]\n[2]", "1:'payload':[1]|2:'payload':[2]");
        row("array", "[\n {'payload':\n  1},\n {'payload':']'},\n]\n",
            "2:'payload':1|4:'payload':']'");
        row("array on one line", "[1,'a,b',{'c':2}]",
            "1:'payload':1|1:'payload':'a,b'|1:'payload':{'c':2}");
        row("array that begins with its first element", "[{'payload':1},\n{'payload':2}]",
            "1:'payload':1|2:'payload':2");
        row("laid out by jq", "{\n 'payload': 1\n}\n{\n 'payload': 2\n}",
            "1:'payload':1|4:'payload':2");
        row("a push's body", "{'items':[{'queue':'q','payload':1}]}", "1:'payload':1");
        row("a pop's reply",
            "{'messages':[{'id':'x','transactionId':'t','data':1}],'success':true}",
            "1:'transactionId':'t','payload':1");
        row("an order with items", "{'items':[{'sku':1}]}", "1:'payload':{'items':[{'sku':1}]}");
        row("a number as a name", "{'partition':4471,'payload':1}",
            "1:'partition':'4471','payload':1");

        row("table", "partition,payload\na,'{''n'':1.10}'\n",
            "2:'partition':'a','payload':{'n':1.10}");
        row("semicolons", "Partition;Transaction ID;Payload\r\na;t;1\r\n;;\r\n",
            "2:'partition':'a','transactionId':'t','payload':1");
        row("tabs", "partition\tpayload\na\t{'n':1,'m':2}",
            "2:'partition':'a','payload':{'n':1,'m':2}");
        row("a column of remarks", "partition,payload,Remarks\na,1,ok",
            "2:'partition':'a','payload':1");
        row("a column of row numbers", "#,sku\n1,a", "2:'payload':{'#':'1','sku':'a'}");
        row("a comment and a fence", "// orders\n```json\n{'payload':1}\n```\n", "3:'payload':1");
        row("sep line", "sep=;\npartition;payload\na;1", "3:'partition':'a','payload':1");
        row("titles above", "Orders, March,\n\npartition,payload,\na,1,\n",
            "4:'partition':'a','payload':1");
        row("a cell of two lines", "payload\n'[1,\n2]'\n3", "2:'payload':[1,\n2]|4:'payload':3");
        row("a repeated header", "payload\n1\npayload\n2", "2:'payload':1|4:'payload':2");
        row("a table of its own", "sku;partition\n007;a",
            "2:'partition':'a','payload':{'sku':'007','partition':'a'}");
        const QByteArray wide =
            QStringEncoder(QStringEncoder::Utf16LE,
                           QStringEncoder::Flag::WriteBom)(u"partition\tpayload\r\né\t1\r\n");
        QTest::newRow("UTF-16") << wide << "2:'partition':'é','payload':1";
    }

    void readsFilesAsPeopleSaveThem()
    {
        QFETCH(QByteArray, bytes);
        QTEST(read(bytes), "expected");
    }

    void namesTheLineAndTheFault_data()
    {
        QTest::addColumn<QByteArray>("bytes");
        QTest::addColumn<QString>("expected");

        row("a broken first line", "{'payload':1\n{'payload':2}",
            "^1!this is not JSON.*\\|2:'payload':2$");
        row("a broken element", "[\n{'payload':tru},\n{'payload':2}\n]",
            "^2!this is not JSON.*\\|3:'payload':2$");
        row("a stray member", "{'payload':1}\n{'payload':2,'partiton':'a'}",
            "\\|2!.*no member `partiton`");
        row("an array cut short", "[\n{'payload':1},\n",
            "^2:'payload':1\\|2!the array is never closed");
        row("text as payload", "payload\nhello\n1", "^2!payload is not JSON.*\\|3:");
        row("a separator in a cell", "partition,payload\na,[1,2]", "^2!cell 3 is under no column");
        row("an open quote", "payload\n1\n'[2\n3", "\\|3!a quote is never closed");
        row("no header", "a,1\nb,2", "line 1 should name the columns");
        row("twin columns", "payload,payload\n1,2", "names two columns");
        row("Latin-1", "payload\n1\n'caf\xE9'", "line 3 is not UTF-8");
        row("workbook", "PK\3\4...", "save its sheet as CSV");
        row("empty", " \n", "holds no messages");
        row("empty array", "[]", "holds no messages");
    }

    void namesTheLineAndTheFault()
    {
        QFETCH(QByteArray, bytes);
        QFETCH(QString, expected);
        QVERIFY2(read(bytes).contains(QRegularExpression(expected)), qUtf8Printable(read(bytes)));
    }

    void anExportReadsBackExactlyAndHoldsNoFormula()
    {
        const std::vector<std::string> bits{"=", "+", "-", "@", "'", "\"",
                                            ",", ";", " ", "é", "1", "\\"};
        const std::vector<std::string> payloads{"-5",           "1.10", "9007199254740993",
                                                "\"=1+1\"",     "null", "{\r\n \"a\": [1,\n 2]\n}",
                                                "\"\\u0000,;\""};
        constexpr std::string_view columns[] = {"partition"};
        std::mt19937 random(1);
        const auto name = [&] {
            std::string text;
            for (auto count = 1 + random() % 4; count > 0; --count)
                text += bits[random() % bits.size()];
            return text;
        };

        for (const auto format : {ExportWriter::Format::Ndjson, ExportWriter::Format::Csv}) {
            ExportWriter writer(format, columns);
            std::vector<std::string> expected;
            for (int i = 0; i < 500; ++i) {
                const std::string partition = JsonWriter().field("partition", name()).take();
                const std::string facts = '{' + partition + '}';
                const std::string id = name();
                const std::string &payload = payloads[random() % payloads.size()];
                writer.add(JsonDocument::parse(facts)->root(),
                           {.transactionId = id, .payload = payload});
                expected.push_back(partition + JsonWriter().value(id).take() + payload);
            }
            const std::string text = writer.take();
            if (format == ExportWriter::Format::Csv)
                QVERIFY(
                    !QString::fromStdString(text).contains(QRegularExpression("\r\n\"? *[=+@-]")));

            const Result<ImportFile> read = ImportFile::read(text);
            QCOMPARE(read->entries.size(), expected.size());
            for (std::size_t i = 0; i < expected.size(); ++i) {
                const std::string item = '{' + *read->entries[i].members + '}';
                const Result<JsonDocument> document = JsonDocument::parse(item);
                const JsonValue root = document->root();
                const std::string got =
                    JsonWriter().field("partition", root["partition"].text()).take()
                    + JsonWriter().value(root["transactionId"].text()).take()
                    + std::string(root["payload"].raw());
                QCOMPARE(QString::fromStdString(got), QString::fromStdString(expected[i]));
            }
        }
    }
};

LANEWAY_SUITE(TransferFilesTest)
#include "tst_transferfiles.moc"
