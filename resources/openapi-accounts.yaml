openapi: '3.1.0'

info:
  title: Laneway gateway accounts
  version: '1'
  license: {name: 'GNU GPL, version 3 or later', identifier: GPL-3.0-or-later}
  description: >-
    The routes with which people sign in to a Laneway gateway and manage a cluster. They take a login token, as a
    bearer or in the cookie, and refuse API keys. Any request but a GET is refused with 403 if its Origin or
    Sec-Fetch-Site is another site's. x-role is the role that a route needs on the cluster.

servers: [{url: /}]

security: [{bearer: []}, {cookie: []}]

tags:
  - {name: Signing in, description: 'A form gets a page or a redirect back, and JSON gets JSON.'}
  - {name: Session, description: The caller's own session and password.}
  - {name: Console, description: 'The plan, usage, keys and members of one cluster. They work while it is suspended.'}

paths:
  /auth/methods:
    get:
      tags: [Signing in]
      operationId: listSignInMethods
      summary: The ways to sign in that this gateway offers
      security: []
      responses:
        '200':
          description: Each way, and whether it is offered
          content:
            application/json:
              schema:
                type: object
                required: [password, device, google, github]
                properties: {password: {type: boolean}, device: {type: boolean}, google: {type: boolean}, github: {type: boolean}}
  /auth/login:
    get:
      tags: [Signing in]
      operationId: showSignIn
      summary: The sign-in page
      security: []
      parameters: [{$ref: '#/components/parameters/next'}]
      responses: {'200': {$ref: '#/components/responses/Page'}}
    post:
      tags: [Signing in]
      operationId: signIn
      summary: Sign in with a password
      security: []
      parameters: [{$ref: '#/components/parameters/next'}]
      requestBody:
        content:
          application/json: {schema: {$ref: '#/components/schemas/Credentials'}}
          application/x-www-form-urlencoded: {schema: {$ref: '#/components/schemas/Credentials'}}
      responses:
        '200': {$ref: '#/components/responses/Token'}
        '303': {description: 'For a form: on to `next`, with the cookie'}
        '401': {$ref: '#/components/responses/PageOrFailure'}
        '429': {$ref: '#/components/responses/PageOrFailure'}
        default: {$ref: '#/components/responses/PageOrFailure'}
  /auth/{provider}:
    get:
      tags: [Signing in]
      operationId: beginProviderSignIn
      summary: Begin to sign in with Google or GitHub
      security: []
      parameters:
        - {$ref: '#/components/parameters/provider'}
        - {$ref: '#/components/parameters/next'}
        - {name: moved, in: query, description: Set by the gateway when it redirects to its public URL., schema: {type: string}}
      responses:
        '303': {description: 'On to the provider, with a cookie that lasts ten minutes'}
        '404': {$ref: '#/components/responses/Failure'}
  /auth/{provider}/callback:
    get:
      tags: [Signing in]
      operationId: finishProviderSignIn
      summary: Where the provider sends the browser back
      description: An account that is no user's gets 403 `not_provisioned`. A refusal is a page if Accept names text/html.
      security: []
      parameters:
        - {$ref: '#/components/parameters/provider'}
        - {name: state, in: query, schema: {type: string}}
        - {name: code, in: query, schema: {type: string}}
        - {name: error, in: query, schema: {type: string}}
      responses:
        '303': {description: 'On to `next`, with the cookie'}
        default: {$ref: '#/components/responses/PageOrFailure'}
  /auth/device:
    post:
      tags: [Signing in]
      operationId: beginDeviceSignIn
      summary: Begin to sign a program in through a browser
      security: []
      responses:
        '200':
          description: Show `user_code`, send the user to `verification_path`, and poll with `device_code`
          content:
            application/json:
              schema:
                type: object
                required: [device_code, user_code, verification_path, expires_in, interval]
                properties:
                  device_code: {type: string}
                  user_code: {type: string, pattern: '^[A-Z]{4}-[A-Z]{4}$'}
                  verification_path: {type: string}
                  expires_in: {type: integer}
                  interval: {type: integer, description: Seconds between polls.}
        '429': {$ref: '#/components/responses/Failure'}
    get:
      tags: [Signing in]
      operationId: showDeviceForm
      summary: The page on which the code is entered
      responses: {'200': {$ref: '#/components/responses/Page'}, '303': {$ref: '#/components/responses/SignInFirst'}}
  /auth/device/approve:
    post:
      tags: [Signing in]
      operationId: approveDevice
      summary: Let the program that shows this code act as the caller
      requestBody:
        content:
          application/x-www-form-urlencoded: {schema: {type: object, required: [code], properties: {code: {type: string}}}}
      responses:
        '200': {$ref: '#/components/responses/Page'}
        '303': {$ref: '#/components/responses/SignInFirst'}
        default: {$ref: '#/components/responses/PageOrFailure'}
  /auth/device/token:
    post:
      tags: [Signing in]
      operationId: claimDeviceToken
      summary: Fetch the program's token, once
      security: []
      requestBody:
        content:
          application/json: {schema: {type: object, required: [device_code], properties: {device_code: {type: string}}}}
      responses:
        '200': {$ref: '#/components/responses/Token'}
        '202':
          description: The code has not been entered yet
          content: {application/json: {schema: {type: object, required: [pending], properties: {pending: {const: true}}}}}
        '404': {$ref: '#/components/responses/Failure'}

  /auth/me:
    get:
      tags: [Session]
      operationId: describeUser
      summary: The caller and their clusters
      parameters: [{$ref: '#/components/parameters/cluster'}]
      responses:
        '200': {description: The caller, content: {application/json: {schema: {$ref: '#/components/schemas/User'}}}}
        '401': {$ref: '#/components/responses/Failure'}
  /auth/session-token:
    get:
      tags: [Session]
      operationId: getShortToken
      summary: A token for 15 minutes
      description: It ends with its session, and cannot be traded for another.
      responses: {'200': {$ref: '#/components/responses/Token'}, '401': {$ref: '#/components/responses/Failure'}}
  /auth/logout:
    post:
      tags: [Session]
      operationId: signOut
      summary: End the session and all its tokens, and clear the cookie
      responses: {'200': {$ref: '#/components/responses/Ok'}}
  /auth/password:
    get:
      tags: [Session]
      operationId: showPasswordForm
      summary: The page that changes the password
      responses: {'200': {$ref: '#/components/responses/Page'}, '303': {$ref: '#/components/responses/SignInFirst'}}
    post:
      tags: [Session]
      operationId: changePassword
      summary: Change the caller's password, and end their other sessions
      description: A wrong current password gets 403, and counts as a try to sign in.
      requestBody:
        content:
          application/json: {schema: {$ref: '#/components/schemas/PasswordChange'}}
          application/x-www-form-urlencoded: {schema: {$ref: '#/components/schemas/PasswordChange'}}
      responses:
        '200':
          description: Changed
          content: {application/json: {schema: {$ref: '#/components/schemas/Ok'}}, text/html: {}}
        '303': {$ref: '#/components/responses/SignInFirst'}
        default: {$ref: '#/components/responses/PageOrFailure'}
  /.well-known/jwks.json:
    get:
      tags: [Session]
      operationId: listPublicKeys
      summary: The public key of login tokens
      security: []
      responses:
        '200':
          description: A JSON Web Key Set, which is empty if tokens are signed with a secret
          content:
            application/json:
              schema: {type: object, required: [keys], properties: {keys: {type: array, items: {type: object}}}}

  /api/console/overview:
    get:
      tags: [Console]
      operationId: getOverview
      summary: The plan, and how much of it is used
      x-role: viewer
      parameters: [{$ref: '#/components/parameters/cluster'}]
      responses:
        '200': {description: The cluster, content: {application/json: {schema: {$ref: '#/components/schemas/Overview'}}}}
  /api/console/usage:
    get:
      tags: [Console]
      operationId: listUsage
      summary: Usage by minute and class, oldest first
      x-role: viewer
      parameters:
        - {$ref: '#/components/parameters/cluster'}
        - {name: hours, in: query, description: Brought within 1 to 168., schema: {type: integer, default: 24}}
      responses:
        '200':
          description: A minute without requests is left out
          content:
            application/json:
              schema:
                type: array
                items:
                  type: object
                  required: [minute, op, reqs, msgs, bytes_in, bytes_out]
                  properties:
                    minute: {$ref: '#/components/schemas/Time'}
                    op: {enum: [push, txn, delivery, configure, read]}
                    reqs: {type: integer}
                    msgs: {type: integer}
                    bytes_in: {type: integer}
                    bytes_out: {type: integer}
  /api/console/keys:
    get:
      tags: [Console]
      operationId: listKeys
      summary: The API keys, newest first
      x-role: admin
      parameters: [{$ref: '#/components/parameters/cluster'}]
      responses:
        '200':
          description: Those in use, and the last 1,000 that were revoked
          content:
            application/json:
              schema:
                type: array
                items:
                  type: object
                  required: [id, name, scopes, created_by, created_at, last_used_at, revoked_at]
                  properties:
                    id: {$ref: '#/components/schemas/Id'}
                    name: {type: string}
                    scopes: {$ref: '#/components/schemas/Scopes'}
                    created_by: {type: string}
                    created_at: {$ref: '#/components/schemas/Time'}
                    last_used_at: {type: [string, 'null'], format: date-time}
                    revoked_at: {type: [string, 'null'], format: date-time}
    post:
      tags: [Console]
      operationId: addKey
      summary: Make an API key
      x-role: admin
      parameters: [{$ref: '#/components/parameters/cluster'}]
      requestBody:
        content:
          application/json:
            schema:
              type: object
              required: [name, scopes]
              properties: {name: {type: string, minLength: 1, maxLength: 100}, scopes: {$ref: '#/components/schemas/Scopes'}}
      responses:
        '200':
          description: The key, which is never shown again
          content:
            application/json:
              schema:
                type: object
                required: [id, key]
                properties: {id: {$ref: '#/components/schemas/Id'}, key: {type: string, pattern: '^qk_live_[\w-]{43}$'}}
  /api/console/keys/{id}:
    delete:
      tags: [Console]
      operationId: revokeKey
      summary: Revoke an API key
      description: One that is unknown, revoked or another cluster's gets 404.
      x-role: admin
      parameters: [{$ref: '#/components/parameters/cluster'}, {name: id, in: path, required: true, schema: {type: string}}]
      responses: {'200': {$ref: '#/components/responses/Ok'}}
  /api/console/members:
    get:
      tags: [Console]
      operationId: listMembers
      summary: Who has a role, by e-mail address
      x-role: admin
      parameters: [{$ref: '#/components/parameters/cluster'}]
      responses:
        '200':
          description: The members
          content:
            application/json:
              schema:
                type: array
                items:
                  type: object
                  required: [user_id, email, role, granted_at]
                  properties:
                    user_id: {$ref: '#/components/schemas/Id'}
                    email: {type: string}
                    role: {$ref: '#/components/schemas/Role'}
                    granted_at: {$ref: '#/components/schemas/Time'}
    post:
      tags: [Console]
      operationId: setMember
      summary: Give a user of the cluster's tenant a role, or change it
      description: Any other address gets 404. The last admin cannot be demoted.
      x-role: admin
      parameters: [{$ref: '#/components/parameters/cluster'}]
      requestBody:
        content:
          application/json:
            schema: {type: object, required: [email, role], properties: {email: {type: string}, role: {$ref: '#/components/schemas/Role'}}}
      responses:
        '200':
          description: Granted
          content:
            application/json:
              schema:
                type: object
                required: [ok, email, role]
                properties: {ok: {const: true}, email: {type: string}, role: {$ref: '#/components/schemas/Role'}}
    delete:
      tags: [Console]
      operationId: removeMember
      summary: Take a user's role away
      description: The address is in the body or the query. The last admin cannot be removed.
      x-role: admin
      parameters: [{$ref: '#/components/parameters/cluster'}, {name: email, in: query, schema: {type: string}}]
      requestBody:
        content: {application/json: {schema: {type: object, required: [email], properties: {email: {type: string}}}}}
      responses: {'200': {$ref: '#/components/responses/Ok'}}
  /api/console/audit:
    get:
      tags: [Console]
      operationId: listAudit
      summary: The last 200 changes to the cluster's keys, members, plan and status
      x-role: admin
      parameters: [{$ref: '#/components/parameters/cluster'}]
      responses:
        '200':
          description: Newest first
          content:
            application/json:
              schema:
                type: array
                items:
                  type: object
                  required: [at, actor, action, summary]
                  properties: {at: {$ref: '#/components/schemas/Time'}, actor: {type: string}, action: {type: string}, summary: {type: string}}

components:
  securitySchemes:
    bearer: {type: http, scheme: bearer, bearerFormat: JWT}
    cookie: {type: apiKey, in: cookie, name: queen_session}
  parameters:
    cluster: {name: x-queen-act-cluster, in: header, description: 'A cluster''s name or id. Without it, the first label of Host names one.', schema: {type: string}}
    next: {name: next, in: query, description: 'Where to go afterwards. Anything but a local path means /console.', schema: {type: string}}
    provider: {name: provider, in: path, required: true, schema: {enum: [google, github]}}
  responses:
    Failure: {description: A refusal or a failure, content: {application/json: {schema: {$ref: '#/components/schemas/Error'}}}}
    Ok: {description: Done, content: {application/json: {schema: {$ref: '#/components/schemas/Ok'}}}}
    Page: {description: A page, content: {text/html: {}}}
    PageOrFailure:
      description: A refusal. A 429 has Retry-After.
      content: {application/json: {schema: {$ref: '#/components/schemas/Error'}}, text/html: {}}
    SignInFirst: {description: 'To the sign-in page, and then back'}
    Token:
      description: A login token, and the seconds that it lasts
      content:
        application/json:
          schema: {type: object, required: [token, expires_in], properties: {token: {type: string}, expires_in: {type: integer}}}
  schemas:
    Id: {type: string, format: uuid}
    Time: {type: string, format: date-time}
    Role: {enum: [admin, producer, consumer, viewer]}
    Scopes: {type: array, minItems: 1, items: {enum: [produce, consume, admin, read]}}
    Status: {enum: [active, push_blocked, suspended], description: 'As an operator set it, for the cluster or its tenant.'}
    Limit: {type: [integer, 'null'], description: Null is unlimited.}
    Ok: {type: object, required: [ok], properties: {ok: {const: true}}}
    Error: {type: object, required: [error], properties: {error: {type: string}, code: {type: string}}}
    Credentials:
      type: object
      required: [email, password]
      properties: {email: {type: string}, password: {type: string}, next: {type: string}}
    PasswordChange:
      type: object
      required: [current_password, new_password]
      properties:
        current_password: {type: string}
        new_password: {type: string, description: 'From 10 to 1,024 bytes.'}
        repeated_password: {type: string, description: A form must repeat the new one.}
    User:
      type: object
      required: [user_id, email, tenant_slug, has_password, is_operator, operator_enabled, operator_live, acting_cluster, cluster,
                 role, clusters, act_cluster_header]
      properties:
        user_id: {$ref: '#/components/schemas/Id'}
        email: {type: string}
        tenant_slug: {type: string}
        has_password: {type: boolean}
        is_operator: {type: boolean}
        operator_enabled: {type: boolean, description: Whether this gateway allows operators.}
        operator_live: {type: boolean, description: 'Both of those, which makes the user admin of every cluster.'}
        acting_cluster:
          description: The one that the request names, if the user has a role on it.
          type: [object, 'null']
          required: [id, slug]
          properties: {id: {$ref: '#/components/schemas/Id'}, slug: {type: string}}
        cluster: {type: [string, 'null'], description: Its name.}
        role: {anyOf: [{$ref: '#/components/schemas/Role'}, {type: 'null'}]}
        act_cluster_header: {const: x-queen-act-cluster}
        clusters:
          type: array
          items:
            type: object
            required: [id, slug, role, tenant_slug, tenant_id, status, cell_slug]
            properties:
              id: {$ref: '#/components/schemas/Id'}
              slug: {type: string}
              role: {$ref: '#/components/schemas/Role'}
              tenant_slug: {type: string}
              tenant_id: {$ref: '#/components/schemas/Id'}
              status: {$ref: '#/components/schemas/Status'}
              cell_slug: {type: string}
    Overview:
      type: object
      required: [slug, status, role, enforced, plan, usage, push_block, storage, limits, features]
      properties:
        slug: {type: string}
        status: {$ref: '#/components/schemas/Status'}
        role: {$ref: '#/components/schemas/Role'}
        enforced: {type: boolean, description: False if the gateway only logs what passes a rate or a cap.}
        plan:
          type: object
          required: [code, monthly_msgs_quota]
          properties: {code: {type: string}, monthly_msgs_quota: {$ref: '#/components/schemas/Limit'}}
        usage: {type: object, required: [month, msgs], properties: {month: {type: string, pattern: '^\d{4}-\d\d$'}, msgs: {type: integer}}}
        push_block: {enum: [null, storage, monthly_quota], description: The quota that blocks pushes.}
        storage:
          type: object
          required: [retained_bytes, max_retained_bytes, over_quota]
          properties:
            retained_bytes: {type: [integer, 'null'], description: 'Null until it is measured, and without a limit.'}
            max_retained_bytes: {$ref: '#/components/schemas/Limit'}
            over_quota: {type: boolean}
        limits: {type: object, description: 'By name, with the cluster''s overrides.', additionalProperties: {$ref: '#/components/schemas/Limit'}}
        features: {type: object, additionalProperties: {type: boolean}}
