import QtQuick
import QtQuick.Layouts
import Laneway
import "../../controls"
import "../../theme"

// Who has which role on the cluster.
ColumnLayout {
    id: root

    readonly property var roles: [
        { value: "viewer", label: qsTr("Viewer"), help: qsTr("Sees queues, messages and usage, and changes nothing.") },
        { value: "producer", label: qsTr("Producer"), help: qsTr("Sees everything that a viewer does, and pushes.") },
        { value: "consumer", label: qsTr("Consumer"), help: qsTr("Sees everything that a viewer does, and pops and acks.") },
        { value: "admin", label: qsTr("Admin"), help: qsTr("Does everything, and manages keys and members.") }
    ]

    function describe(role: var): var {
        return roles.find(each => each.value === role) ?? { label: role, help: "" }
    }

    // Without a member, it adds one.
    function edit(member: var) {
        grant.isNew = !member
        grant.role = member?.role ?? "viewer"
        email.text = member?.email ?? ""
        grant.open()
    }

    spacing: Theme.gap

    Filters {
        Paragraph {
            text: qsTr("People who can sign in to %1. Each has one role.").arg(Account.cluster)
            tone: "muted"
        }
        Button {
            kind: "primary"
            iconName: "plus"
            text: qsTr("Add a member…")
            whyNot: Session.lock
            onClicked: root.edit(null)
        }
    }
    DataTable {
        id: table
        name: "members"
        clickable: false
        emptyIcon: "groups"
        emptyTitle: qsTr("No members yet")

        list: PagedList {
            path: root.visible ? "/api/console/members" : ""
            keys: ["user_id"]
            pageSize: 0
            interval: 10000
        }

        TableColumn {
            title: qsTr("Member")
            width: 180
            stretch: 2
            text: row => row.email === Account.user?.email ? qsTr("%1 (you)").arg(row.email) : row.email
        }
        TableColumn {
            title: qsTr("Role")
            width: 90
            stretch: 1
            text: row => root.describe(row.role).label
        }
        TableColumn {
            title: qsTr("Since")
            width: 90
            stretch: 1
            optional: 1
            text: row => Format.ago(row.granted_at)
            tone: () => "muted"
        }
        TableColumn {
            width: 204

            cell: TableCell {
                id: cell

                Row {
                    anchors.right: parent.right
                    anchors.verticalCenter: parent.verticalCenter
                    spacing: Theme.gapSmall

                    Button {
                        implicitHeight: 26
                        objectName: "change:" + cell.row.email
                        text: qsTr("Change role…")
                        whyNot: Session.lock
                        onClicked: root.edit(cell.row)
                    }
                    Button {
                        implicitHeight: 26
                        objectName: "remove:" + cell.row.email
                        text: qsTr("Remove…")
                        whyNot: Session.lock
                        onClicked: {
                            removal.address = cell.row.email
                            removal.open()
                        }
                    }
                }
            }
        }
    }

    ChangeDialog {
        id: grant

        property bool isNew: true
        property string role: "viewer"

        title: isNew ? qsTr("Add a member to %1").arg(Account.cluster) : qsTr("The role of %1").arg(email.text)
        verb: isNew ? qsTr("Add the member") : qsTr("Change the role")
        complete: email.text.trim() !== ""
        request: ({ method: "POST", path: "/api/console/members", body: { email: email.text.trim(), role } })
        onOpened: if (isNew) email.forceActiveFocus()
        onMade: table.list.reorder()

        Labelled {
            visible: grant.isNew
            label: qsTr("E-mail address")
            help: qsTr("They must be a user of your tenant already. The gateway's operator adds users.")

            TextField {
                id: email
                Layout.fillWidth: true
                objectName: "memberEmail"
                label: qsTr("E-mail address")
                onAccepted: grant.submit()
            }
        }
        Labelled {
            label: qsTr("Role")
            help: root.describe(grant.role).help

            Choice {
                objectName: "roles"
                choices: root.roles
                value: grant.role
                onChosen: role => grant.role = role
            }
        }
        Notice {
            visible: email.text.trim() === Account.user?.email && grant.role !== "admin"
            text: qsTr("This is you. Only another admin can make you an admin again.")
        }
    }
    ChangeDialog {
        id: removal

        property string address

        title: qsTr("Remove %1?").arg(address)
        verb: qsTr("Remove the member")
        destructive: true
        request: ({ method: "DELETE", path: "/api/console/members", query: { email: address } })
        onMade: table.list.reorder()

        Paragraph {
            text: (removal.address === Account.user?.email ? qsTr("You lose your role on %1 at once. Keys that you made keep working.")
                                                         : qsTr("They lose their role on %1 at once. Keys that they made keep working.")).arg(Account.cluster)
        }
    }
}
