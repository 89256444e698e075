#include "desktop/payloadlines.h"
#include "desktop/payloadmodel.h"
#include "support/testmain.h"

#include <QAbstractItemModelTester>
#include <QRandomGenerator>
#include <QTest>

using namespace laneway;

namespace {

QStringList shown(const QString &text, int columns)
{
    QStringList rows;
    for (const PayloadLine &line : layOutPayload(text, columns)) {
        rows.append(QString(line.indent, ' ') + text.mid(line.keyBegin, line.keySize)
                    + (line.keySize ? ": " : "") + text.mid(line.valueBegin, line.valueSize)
                    + (line.hasComma ? "," : ""));
    }
    return rows;
}

/// JSON without spaces.
QString randomJson(QRandomGenerator &random, int depth)
{
    const auto text = [&] {
        static const QStringList parts{"a", R"(\")", R"(\\)", "😀", "]", ",", ":", "{"};
        QString string;
        for (int i = random.bounded(40); i > 0; --i)
            string += parts[random.bounded(int(parts.size()))];
        return '"' + string + '"';
    };
    const int kind = random.bounded(depth > 0 ? 5 : 3);
    if (kind < 3)
        return kind == 0 ? text() : kind == 1 ? "-9007199254740993.10e+2" : "null";
    QStringList members;
    for (int i = random.bounded(4); i > 0; --i)
        members.append((kind == 3 ? text() + ':' : QString()) + randomJson(random, depth - 1));
    return kind == 3 ? '{' + members.join(',') + '}' : '[' + members.join(',') + ']';
}

} // namespace

class PayloadLinesTest : public QObject
{
    Q_OBJECT

private slots:
    void laysOut_data()
    {
        QTest::addColumn<QString>("text");
        QTest::addColumn<QString>("lines");

        QTest::newRow("numbers keep their digits")
            << "{ \"a\" : [1.10, {}],\"b\":1e3}"
            << "{|  \"a\": [|    1.10,|    {}|  ],|  \"b\": 1e3|}";
        QTest::newRow("a bare value") << "true"
                                      << "true";
        QTest::newRow("a value that fits below its key goes there")
            << "{\"orderId\":9007199254740993}"
            << "{|  \"orderId\": |    9007199254740993|}";
        QTest::newRow("a long value is broken")
            << '"' + QString(30, 'x') + '"'
            << '"' + QString(22, 'x') + "|  " + QString(8, 'x') + '"';
        QTest::newRow("other text keeps its lines") << "{oops\n\nmore"
                                                    << "{oops||more";
        QTest::newRow("nothing") << ""
                                 << "";
    }

    void laysOut()
    {
        QFETCH(QString, text);
        QTEST(shown(text, 24).join('|'), "lines");
    }

    void losesNoCharacterAtAnyWidth()
    {
        QRandomGenerator random(1);
        for (int round = 0; round < 500; ++round) {
            const QString text = randomJson(random, 5);
            const QStringList lines = shown(text, random.bounded(90));
            QCOMPARE(lines.join("").remove(' '), text);
            for (const QString &line : lines)
                QVERIFY2(line.isValidUtf16(), qUtf8Printable(text));
        }
    }

    void foldsAndUnfolds()
    {
        PayloadModel model;
        const QAbstractItemModelTester tester(&model);
        model.setProperty("text", "[[1,2],3]");
        QTRY_COMPARE(model.rowCount(), 7);
        model.toggle(1);
        QCOMPARE(model.rowCount(), 4);
        QVERIFY(model.data(model.index(1), model.roleNames().key("comma")).toBool());
        model.toggle(0);
        QCOMPARE(model.rowCount(), 1);
        model.toggle(0);
        QCOMPARE(model.rowCount(), 7);
    }
};

LANEWAY_SUITE(PayloadLinesTest)
#include "tst_payloadlines.moc"
