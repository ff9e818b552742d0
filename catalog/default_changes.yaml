# How default_hierarchy.yaml differs from the one that came with calibration 1.
# A reworded concept is listed with the descriptions that it had there.
added: [education/documents, people/portrait, people/everyday, entertainment/shows]
reworded:
  medicine/surgery: [a surgical operation, intraoperative photograph of the surgical field, surgical
      instruments cutting living tissue, a figure with an intraoperative photograph of surgery, a
      slide with a photo of laparoscopic surgery]
  medicine/surgery/laparoscopy: [laparoscopic surgery, laparoscopic view of organs inside the abdomen
      with a grasper]
  medicine/surgery/open/caesarean: [a baby delivered by caesarean section]
  medicine/surgery/neurosurgery: [brain surgery under the operating microscope, open spine surgery]
  medicine/surgery/oral: [oral surgery, dental implant surgery with an open gum flap, a tooth extraction]
  medicine/surgery/ear_nose_throat: [endoscopic sinus surgery, tonsillectomy surgery]
  education/lecture: [a lecturer giving a lecture, a speaker beside a projection screen]
  news/studio: [a news anchor in a television studio]
  news/interview: [a person being interviewed on television, a television panel discussion]
  news/disaster: [a natural disaster with destroyed buildings, a flooded town, firefighters at a fire]
  news/conflict: [soldiers and tanks in a war zone]
  sport: [people playing a sport, athletes competing in a stadium]
  sport/water: [kayaking or canoeing, surfing a wave]
  nature/animals/wild_mammals: [a wild mammal in its habitat, lions or elephants on safari, a monkey
      or ape]
  nature/plants: [flowers in bloom, a tree with green leaves, a field of grass]
  nature/mountains: [mountains and cliffs]
  nature/sky: [clouds in the sky, a sunset]
  food/produce: [fruit and vegetables]
  people: [a group of people]
  people/meeting: [a meeting in an office]
  people/family: [a family at home]
  people/celebration: [a wedding, a party]
  people/crowd: [a large crowd]
  people/fashion: [a fashion show, a makeup tutorial]
  arts/sculpture: [a sculpture]
  entertainment/film: [a scene from a movie, an old black and white film]
  entertainment/animation: [a cartoon, a 3d animated film]
  entertainment/titles: [a title card with a logo, film credits]
  technology/computers: [a computer and keyboard, a smartphone]
  technology/software: [a screen recording of software]
  places: [a building]
  places/city: [a city street, a city skyline]
  places/interiors: [the interior of a room]
  blood: [a pool of red blood, a bleeding wound, bloody tissue during surgery, laparoscopic view of
      bleeding tissue, a person covered in blood]
  face: [a human face, a close-up of a man's face, a close-up of a woman's face, a headshot of a person,
    a smiling person, a man speaking, a woman speaking, a person talking to the camera, a person being
      interviewed, a television presenter, two people talking, a group of people posing, an old man
      or woman, a child's face, an actor in a film, an athlete's face]
  child: [a child, a young boy, a young girl, a baby, a group of children, a child playing]
  weapon: [a handgun, a rifle, a person holding a gun, a person brandishing a knife or sword]
  text: [written text, a page of text, a presentation slide with text, a title card, a sign with words]
