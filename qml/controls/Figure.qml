import QtQuick
import QtQuick.Layouts
import QtQuick.Templates as T
import Laneway
import "../theme"

// One headline number, which may lead to a place. Put several in a Figures.
T.AbstractButton {
    id: root

    property string label
    property string value
    property string tone
    property string note
    property string noteTone: "muted"
    property string place

    Layout.fillWidth: true
    Layout.preferredWidth: 100
    implicitHeight: implicitContentHeight + 24
    objectName: "figure:" + label
    horizontalPadding: width < 130 ? 10 : 14
    verticalPadding: 12
    hoverEnabled: place !== ""
    focusPolicy: place ? Qt.TabFocus : Qt.NoFocus
    Accessible.role: place ? Accessible.Link : Accessible.StaticText
    Accessible.name: Array.of(label, value, note).join(", ")
    Keys.onReturnPressed: clicked()
    onClicked: if (place) Navigator.go(place)

    background: Rectangle {
        radius: Theme.radiusLarge
        color: Theme.surface
        border.color: root.hovered ? Theme.accent : Theme.border

        FocusRing { visible: root.visualFocus }
    }

    contentItem: ColumnLayout {
        spacing: 2

        Label {
            Layout.fillWidth: true
            text: root.label
            tone: "muted"
        }
        Label {
            Layout.fillWidth: true
            Layout.preferredHeight: 28
            text: root.value
            tone: root.tone
            strong: true
            font.pixelSize: Theme.textFigure
            fontSizeMode: Text.HorizontalFit
            minimumPixelSize: Theme.textHeading
        }
        Label {
            Layout.fillWidth: true
            Layout.preferredHeight: 16
            text: root.note || " "
            tone: root.noteTone
            small: true
            fontSizeMode: Text.HorizontalFit
            minimumPixelSize: 10
        }
    }
}
