from trackviewer.model.errors import InputError
def open_frames(p, rotate=True):
    from trackviewer.media.footage import open_footage, Footage
    return open_footage(Footage(p, rotate=rotate))
