#include "model/names.h"
#include "support/testmain.h"
#include "unit/table.h"

#include <array>

using namespace laneway;
using namespace laneway::test;

class NamesTest : public QObject
{
    Q_OBJECT

private slots:
    void findsFaults_data()
    {
        table({
            {"empty is legal", ""},
            {"punctuation and any script are legal", "a/b %'\"; é😀"},
            {"the longest is legal", std::string(512, 'n')},
            {"the limit counts bytes", std::string(511, 'n') + "é", "exceeds the 512-byte limit"},
            {"a NUL", std::string("a\0b", 3), "must not hold control characters"},
            {"a line break", "a\n", "must not hold control characters"},
            {"Latin-1", "caf\xE9", "is not valid UTF-8"},
        });
    }

    void findsFaults() { QTEST(bytes(nameFault(rowInput()).value_or("")), "expected"); }

    void signsErrors_data()
    {
        table({
            {"nothing", " \n", ""},
            {"words stay", "smtp.send: connection refusée", "smtp.send: connection refusée"},
            {"numbers", "HTTP 503, try 2.", "HTTP ‹n›, try ‹n›."},
            {"a unit stays", "timed out after 1.5ms", "timed out after ‹n›ms"},
            {"an address and port", "no route to 192.0.2.7:5432", "no route to ‹n›"},
            {"a UUID", "lost 0190a1b2-c3d4-7e5f-8000-00000000ffee", "lost ‹id›"},
            {"a key with a digit", "order [o-501] is gone", "order [‹id›] is gone"},
            {"an email address", "bounced: ann@example.com", "bounced: ‹id›"},
            {"only the first line", "\n boom \r\n  at main.js:3", "boom"},
            {"control bytes become spaces", std::string("a\tb\0c", 5), "a b c"},
            {"cut between characters", std::string(199, 'x') + "€€", std::string(199, 'x') + "..."},
        });
    }

    void signsErrors() { QTEST(bytes(errorSignature(rowInput())), "expected"); }

    void everySignatureIsOneShortLineOfValidText()
    {
        constexpr std::array pieces{"word", "7", " ", "-", "@", "\t", "é", "€", "😀"};
        for (unsigned seed = 1; seed <= 500; ++seed) {
            Dice dice(seed);
            std::string error;
            while (error.size() < seed)
                error += dice.pick(pieces);
            const std::string signature = errorSignature(error);
            QVERIFY2(signature.size() <= 203 && !nameFault(signature), dice.label());
        }
    }
};

LANEWAY_SUITE(NamesTest)
#include "tst_names.moc"
