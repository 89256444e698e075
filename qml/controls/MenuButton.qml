import QtQuick

// Opens a menu of its MenuItem children.
Button {
    id: root

    default property alias items: menu.contentData

    iconName: text ? "" : "more"
    tip: text ? "" : qsTr("More")
    onClicked: menu.open()

    Menu {
        id: menu
        x: root.width - width
        y: root.height + 4
    }
}
