#include "client/profiles.h"
#include "fakeserver.h"
#include "shell.h"
#include "support/testmain.h"

#include <QSslKey>
#include <QSslServer>

using namespace laneway;
using namespace laneway::test;

namespace {

FakeServer::Answer guardedBroker(const QByteArray &request)
{
    if (request.contains("Bearer wrong"))
        return FakeServer::reply(401, "{\"error\":\"Invalid token signature\"}");
    return FakeServer::reply(200, "{\"status\":\"healthy\"}");
}

/// Like "/prod/health secret": where the last request went, and with which token.
QByteArray lastCall(const FakeServer &server)
{
    const QByteArray request = server.requests.last();
    const qsizetype token = request.indexOf("Bearer ");
    return request.split(' ')[1]
           + (token < 0 ? "" : request.mid(token + 6, request.indexOf('\r', token) - token - 6));
}

} // namespace

class ContextsTest : public QObject
{
    Q_OBJECT

private slots:
    void sharesProfilesWithTheConsole()
    {
        FakeServer server(guardedBroker);
        const ClosedPort closed;
        const Shell sh;
        VERIFY_PRINTS(sh("lanectl config set-context first --server " + server.url() + "/first"),
                      "");
        const ProfileStore store(sh("printf ~/.config/laneway/profiles.json").output);
        QCOMPARE(store.load()->at(0).name, "first");
        QVERIFY(store.save({.id = "2",
                            .name = "prod",
                            .addresses = {closed.url(), server.url()},
                            .pathPrefix = "prod",
                            .isProduction = true}));

        VERIFY_ENDS(sh("lanectl ping"), 0, "healthy");
        QCOMPARE(lastCall(server), "/first/health");
        VERIFY_ENDS(sh("lanectl config use-context prod; LANEWAY_TOKEN=t lanectl ping"), 0,
                    "healthy");
        QCOMPARE(lastCall(server), "/prod/health t");
        VERIFY_ENDS(sh("lanectl push orders --data 1"), 1, "prod is a production cell");
        QCOMPARE(lastCall(server), "/prod/health t");

        VERIFY_ENDS(sh("lanectl ping --context typo"), 1, "no context named typo");
        VERIFY_ENDS(sh("lanectl config set-context bad --server broker"), 1, "http[s]://host");
        VERIFY_PRINTS(
            sh("lanectl config delete-context prod; lanectl config view -o 'jsonpath=[*].name'"),
            "first\n");
        QCOMPARE(sh("lanectl config current-context").exitCode, 4);
    }

    void readsQueenctlsFile()
    {
        FakeServer server(guardedBroker);
        Shell sh;
        sh.set("URL", server.url());
        VERIFY_PRINTS(sh("mkdir .queen; echo filed > token; cat > .queen/config.yaml <<END\n"
                         "current-context: a\ncontexts:\n"
                         "- {name: a, server: $URL/a, token-ref: 'literal:given'}\n"
                         "- {name: b, server: $URL/b, token-ref: file://$PWD/token}\nEND"),
                      "");
        const std::pair<const char *, const char *> calls[] = {
            {"lanectl ping", "/a/health given"},
            {"QUEEN_CONTEXT=b lanectl ping", "/b/health filed"},
            {"QUEEN_SERVER=$URL lanectl ping", "/health"},
            {"QUEEN_SERVER=$URL lanectl ping --context b", "/b/health filed"},
            {"QUEEN_TOKEN=x lanectl ping --token y", "/a/health y"}};
        for (const auto &[script, expected] : calls) {
            VERIFY_ENDS(sh(script), 0, "healthy");
            QCOMPARE(lastCall(server), expected);
        }
        QVERIFY(!sh("lanectl config view").output.contains("given"));
        VERIFY_ENDS(sh("lanectl ping --token wrong"), 3, "Invalid token signature");
    }

    void trustsOnlyTheCertificatesItIsToldTo()
    {
        Shell sh;
        const QByteArray pem =
            sh("openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -batch -subj "
               "/CN=test -addext subjectAltName=IP:127.0.0.1 -keyout - -out - | tee ca.pem")
                .output;
        QSslConfiguration tls = QSslConfiguration::defaultConfiguration();
        tls.setLocalCertificate(QSslCertificate(pem));
        tls.setPrivateKey(QSslKey(pem, QSsl::Ec));
        auto listener = std::make_unique<QSslServer>();
        listener->setSslConfiguration(tls);
        FakeServer server(guardedBroker, std::move(listener));
        sh.set("URL", server.url("https"));

        VERIFY_ENDS(sh("lanectl ping --server $URL"), 2, "self-signed");
        QVERIFY(server.requests.isEmpty());
        VERIFY_ENDS(sh("lanectl ping --server $URL --insecure"), 0, "healthy");
        VERIFY_ENDS(
            sh("lanectl config set-context c --server $URL --ca-file ca.pem; cd /; lanectl ping"),
            0, "healthy");
    }

    void keepsTokensInTheKeychainOnly()
    {
        FakeServer server(guardedBroker);
        Shell sh;
        sh.set("URL", server.url());
        const QString login = "lanectl login --context prod --server $URL";
        VERIFY_ENDS(sh("echo wrong | " + login), 3, "Invalid token signature");
        VERIFY_ENDS(sh("echo s3cret | " + login), 3, "cannot use the keychain");

        sh.write(
            "session",
            ("printf password | gnome-keyring-daemon --foreground --unlock --components=secrets &\n"
             "trap \"kill $!\" EXIT\n"
             "until dbus-send --print-reply --dest=org.freedesktop.DBus / "
             "org.freedesktop.DBus.ListNames | grep -q freedesktop.secrets; do sleep 0.05; done\n"
             "echo s3cret | "
             + login
             + "\n"
               "lanectl ping; if grep -r s3cret .config .local; then exit 1; fi\n"
               "lanectl logout; lanectl ping")
                .toUtf8());
        VERIFY_ENDS(sh("dbus-run-session -- bash -e session"), 0, "Removed the token of prod");
        QCOMPARE(lastCall(server), "/health");
        server.requests.removeLast();
        QCOMPARE(lastCall(server), "/health s3cret");
    }

    void completesAndDocumentsFromTheTable()
    {
        const Shell sh;
        const auto complete = [&sh](const QString &words) {
            return sh("source <(lanectl completion bash); COMP_WORDS=(lanectl " + words
                      + "); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _lanectl lanectl; echo "
                        "${COMPREPLY[@]}");
        };
        VERIFY_PRINTS(complete("do"), "doctor docs\n");
        VERIFY_PRINTS(complete("--context queue dlq re"), "redrive restore\n");
        VERIFY_PRINTS(complete("dlq redrive orders --sa"), "--sample\n");
        VERIFY_PRINTS(complete("messages list --status p"), "pending processing\n");
        VERIFY_ENDS(sh("lanectl docs"), 0, ".SS \\&dlq redrive [QUEUE]\n");
        VERIFY_ENDS(sh("lanectl help dlq redrive"), 0, "Examples:\n  lanectl dlq redrive");
    }
};

LANEWAY_SUITE(ContextsTest)
#include "tst_contexts.moc"
