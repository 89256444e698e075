pragma Singleton
import QtQuick

// What the window's one tooltip says, and of which item.
QtObject {
    property Item target: null
    property string text

    function offer(item: Item, words: string, shown: bool) {
        if (shown && words) {
            text = words
            target = item
        } else if (target === item) {
            target = null
        }
    }
}
