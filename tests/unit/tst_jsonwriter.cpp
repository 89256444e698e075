#include "model/json.h"
#include "model/jsonwriter.h"
#include "model/text.h"
#include "support/testmain.h"
#include "unit/jsongrammar.h"
#include "unit/table.h"

#include <limits>

using namespace laneway;
using namespace laneway::test;

class JsonWriterTest : public QObject
{
    Q_OBJECT

private slots:
    void placesCommas()
    {
        JsonWriter json;
        json.beginObject().field("a", true).key("b").beginArray().beginArray().endArray();
        json.beginObject().endObject().value(nullptr).value("x").endArray();
        json.field("c", std::optional<int>()).field("d", std::optional(4)).endObject();
        QCOMPARE(bytes(json.take()), "{\"a\":true,\"b\":[[],{},null,\"x\"],\"c\":null,\"d\":4}");
    }

    void writesNumbersExactlyOrAsNull()
    {
        using Double = std::numeric_limits<double>;
        JsonWriter json;
        json.beginArray().value(std::numeric_limits<std::int64_t>::min()).value(0.1);
        json.value(Double::lowest()).value(Double::infinity()).value(Double::quiet_NaN());
        QCOMPARE(bytes(json.endArray().take()),
                 "[-9223372036854775808,0.1,-1.7976931348623157e+308,null,null]");
    }

    void writesRawJsonAndSharedFieldsAsTheyStand()
    {
        JsonWriter shared;
        shared.field("id", defaultTenant).field("n", 1);
        JsonWriter json;
        json.beginObject().field("data", RawJson{"[ 1.10 ]"}).fields(shared).field("z", false);
        QCOMPARE(bytes(json.endObject().take()),
                 "{\"data\":[ 1.10 "
                 "],\"id\":\"00000000-0000-0000-0000-000000000001\",\"n\":1,\"z\":false}");
    }

    void addsNoCommaForNoSharedFields()
    {
        JsonWriter json;
        json.beginObject().field("a", 1).fields(JsonWriter()).endObject();
        QCOMPARE(bytes(json.take()), "{\"a\":1}");
    }

    void escapesText_data()
    {
        table({
            {"quotes and backslashes", "a\"b\\c/", "\"a\\\"b\\\\c/\""},
            {"control bytes", std::string("\n\r\t\x1F\0", 5), "\"\\n\\r\\t\\u001f\\u0000\""},
            {"valid UTF-8 stays", "é€😀", "\"é€😀\""},
            {"a stray byte is replaced", "x\xFFy", "\"x\uFFFDy\""},
            {"a cut character is replaced", "\xE2\x82", "\"\uFFFD\uFFFD\""},
            {"a lead byte cannot hide a quote", "\xC3\"", "\"\uFFFD\\\"\""},
        });
    }

    void escapesText() { QTEST(bytes(JsonWriter().value(rowInput()).take()), "expected"); }

    void writesValidJsonForAnyBytes()
    {
        for (unsigned seed = 1; seed <= 3000; ++seed) {
            Dice dice(seed);
            QVERIFY2(isJsonText(JsonWriter().value(dice.noise(seed % 40)).take()), dice.label());
        }
    }

    void everyCharacterReadsBack()
    {
        std::u32string points;
        std::string text;
        for (char32_t point = 0; point <= 0x10FFFF; point += point == 0xD7FF ? 0x801 : 1) {
            points += point;
            appendUtf8(text, point);
        }
        QVERIFY(text == QString::fromStdU32String(points).toStdString());
        const std::string json = JsonWriter().value(text).take();
        QVERIFY(JsonDocument::parse(json)->root().text() == text);
    }

    void minifiesOnlyBetweenTokens()
    {
        QCOMPARE(bytes(minified(" { \"a \\\" b\" :\n[ 1.10 ,\t1e400 ] } ")),
                 "{\"a \\\" b\":[1.10,1e400]}");
    }
};

LANEWAY_SUITE(JsonWriterTest)
#include "tst_jsonwriter.moc"
