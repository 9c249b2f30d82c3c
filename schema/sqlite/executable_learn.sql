UPDATE executable SET landmarks = :landmarks WHERE id = :id AND landmarks <> :landmarks;
