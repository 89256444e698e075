#include "store/pooler.h"

namespace laneway {

QCoro::Task<Result<>> checkSessionsAreOwn(Connection &first, DatabaseOptions options, Uuid mark)
{
    const auto expect = [&](const char *comparison) {
        return "DO $$ BEGIN IF current_setting('laneway.session', true) " + std::string(comparison)
               + " '" + mark.toString() + "' THEN RETURN; END IF; RAISE SQLSTATE 'LW409'; END $$";
    };
    Connection second(std::move(options));
    Result<> step = co_await first.runScript("SET laneway.session = '" + mark.toString() + "'");
    if (step)
        step = co_await second.open();
    if (step)
        step = co_await second.runScript(expect("IS DISTINCT FROM"));
    if (step)
        step = co_await first.runScript(expect("="));
    if (!step && step.error().kind == Error::Kind::Conflict) {
        co_return Error::internal("the database is behind a pooler that shares sessions among its "
                                  "clients; connect directly, or through one in session mode");
    }
    co_return step;
}

} // namespace laneway
