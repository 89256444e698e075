import QtQuick
import QtQuick.Templates as T

T.Menu {
    id: root

    implicitWidth: 230
    implicitHeight: contentHeight + topPadding + bottomPadding
    padding: 4
    margins: 8
    background: Floating {}

    contentItem: ListView {
        implicitHeight: contentHeight
        model: root.contentModel
        currentIndex: root.currentIndex
        interactive: contentHeight > height
        clip: interactive
    }
}
