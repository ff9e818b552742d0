# The hierarchy of a new library. A description is a caption that would fit a frame of the concept.
# `name: text` and `name: [text, text]` are short for a concept that has only descriptions.
concepts:
  medicine:
    descriptions: [a medical procedure on a patient, doctors at work in a hospital]
    children:
      surgery:
        descriptions:
          - a surgical operation
          - intraoperative photograph of the surgical field
          - surgical instruments cutting living tissue
          - a figure with an intraoperative photograph of surgery
          - a slide with a photo of laparoscopic surgery
          - a low resolution, pixelated video of surgery on internal organs
          - a blurry close-up of wet pink tissue and fat inside the body
        children:
          laparoscopy:
            descriptions:
              - laparoscopic surgery
              - laparoscopic view of organs inside the abdomen with a grasper
              - an out of focus laparoscopic image
            children:
              cholecystectomy: laparoscopic cholecystectomy, dissecting the gallbladder from the liver
              hernia_repair: laparoscopic hernia repair with mesh
              bowel: laparoscopic surgery of the bowel and appendix
              gynaecological: laparoscopic view of the uterus and ovaries
          robotic:
            - robotic surgery, da vinci instruments dissecting tissue
            - endoscopic view of a robotic prostatectomy
            - a surgical robot over a patient
          open:
            descriptions: [intraoperative view of open surgery, gloved hands and retractors in a surgical incision]
            children:
              abdominal: laparotomy, open abdominal surgery with exposed intestines
              cardiac: intraoperative view of the heart during cardiac surgery
              vascular: vascular surgery on an exposed artery
              transplant: intraoperative view of a kidney or liver transplant
              caesarean: intraoperative view of a caesarean section
          endoscopy:
            descriptions: [endoscopic view inside the body, intraoperative endoscopic image]
            children:
              colonoscopy: [colonoscopy image of the colon, endoscopic image of a polyp]
              gastroscopy: gastroscopy image of the stomach and oesophagus
              bronchoscopy: bronchoscopy view of the airway and vocal cords
              cystoscopy: cystoscopy view inside the bladder
              arthroscopy: arthroscopic view inside a knee joint
          neurosurgery: [brain surgery under the operating microscope, intraoperative view of spine surgery]
          orthopaedic: [joint replacement surgery with exposed bone, surgical fixation of a fracture with a plate]
          eye: [cataract surgery under the microscope, eye surgery with a speculum and instruments]
          oral:
            - intraoral view of oral surgery
            - dental implant surgery with an open gum flap
            - intraoral view of a tooth extraction with forceps
          ear_nose_throat: [endoscopic view of sinus surgery, intraoperative view of a tonsillectomy]
          plastic: [plastic surgery operation on the face, surgical excision of a skin lesion]
          suturing: suturing a surgical wound with a needle holder
          operating_room: surgeons in gowns and masks operating on a draped patient
      imaging:
        descriptions: [a medical scan]
        children:
          x_ray: [a chest x-ray, a radiograph of bones]
          ct: a ct scan slice
          mri: [an mri scan, a patient in an mri scanner]
          ultrasound: [an ultrasound scan image, a sonographer scanning a patient]
          echocardiography: an echocardiogram of the heart
          angiography: a coronary angiogram
          mammography: a mammogram
          retina: a fundus photograph of the retina
      dermatology:
        descriptions: [a clinical photograph of a skin disease, a doctor examining the skin of a patient]
        children:
          lesion: [a dermoscopy image of a skin lesion, a close-up of a mole on skin]
          rash: a skin rash, eczema or psoriasis
          wound: [a wound or ulcer on the skin, a burn injury on skin]
      examination:
        descriptions: [a doctor examining a patient]
        children:
          consultation: a doctor in a white coat talking with a patient
          auscultation: a doctor listening to a chest with a stethoscope
          eye: an eye examination with a slit lamp
          blood_pressure: measuring blood pressure with a cuff
          monitoring: [an electrocardiogram trace, a patient monitor showing vital signs]
      care:
        descriptions: [a nurse caring for a patient in a hospital bed]
        children:
          injection: [a vaccine injection into an arm, drawing blood from a vein]
          intensive: a patient on a ventilator in intensive care
          anaesthesia: an anaesthetist intubating a patient
          childbirth: a woman giving birth with a midwife
          newborn: a newborn in a hospital incubator
          physiotherapy: a physiotherapist treating a patient
          dressing: bandaging an injured limb
      emergency:
        descriptions: [an emergency room team treating a patient]
        children:
          resuscitation: cpr chest compressions
          ambulance: paramedics with a stretcher and an ambulance
      dentistry: [a dentist examining a patient, a clinical photograph of teeth]
      anatomy:
        descriptions: [an anatomical illustration of the human body]
        children:
          skeleton: a model of the human skeleton
          organs: a labelled diagram of human organs
          animation: a 3d medical animation of the body
      laboratory:
        descriptions: [a medical laboratory with test tubes]
        children:
          histology: a stained histology section under the microscope
          microbiology: bacteria colonies in a petri dish
      pharmacy: [pills and medicine bottles, a pharmacist in a pharmacy]
  education:
    descriptions: [a teacher giving a lesson]
    children:
      lecture:
        descriptions: [a professor lecturing in a lecture hall, a speaker beside a projection screen]
        children:
          blackboard: a teacher writing on a blackboard or whiteboard
          conference: a speaker giving a talk on a conference stage
      slides:
        descriptions: [a presentation slide with a title and bullet points, the title slide of a powerpoint presentation]
        children:
          chart: a slide with a chart or graph
          diagram: a slide with a block diagram
          mathematics: lecture notes with mathematical equations
          code: a slide with programming code
      classroom: students in a classroom
      library: bookshelves in a library
      documents: [a page of a book or newspaper, a handwritten letter, a map]
      experiment: a science experiment demonstration
  news:
    descriptions: [a television news broadcast]
    children:
      studio:
        - a news anchor in a television studio
        - a television presenter standing in a studio
        - a presenter in front of a video wall in a tv studio
      interview:
        - a person being interviewed on television
        - a television panel discussion
        - an expert interviewed in a documentary
      report: a reporter with a microphone on location
      politics: [a politician speaking at a press conference, a debate in parliament]
      protest: a street protest with banners
      weather: a weather forecast map
      disaster: [a natural disaster with destroyed buildings, a flooded town, firefighters at a fire, a building on fire]
      conflict: [soldiers and tanks in a war zone, soldiers in uniform]
      finance: stock market prices on a screen
  sport:
    descriptions: [people playing a sport, athletes competing in a stadium, a sports team, a portrait of an athlete]
    children:
      soccer: a soccer match on a pitch
      basketball: [people playing basketball, a basketball game on a court]
      rugby: [rugby players, an american football game]
      baseball: a baseball player
      cricket: a cricket match
      tennis: [a tennis match, people playing table tennis or badminton]
      volleyball: a volleyball game
      golf: a golfer swinging a club
      athletics: athletes running a race
      cycling: a cyclist riding a bike
      swimming: swimmers in a pool
      water: [kayaking or canoeing, surfing a wave, an angler fishing]
      winter: [skiing or snowboarding, ice hockey or ice skating]
      combat: [a boxing or martial arts fight, a wrestling contest]
      gymnastics: a gymnast performing
      fitness: [a workout in a gym, a person doing yoga]
      climbing: rock climbing with a rope
      skateboarding: a skateboarder doing a trick
      equestrian: horse racing or show jumping
  nature:
    descriptions: [a natural landscape]
    children:
      animals:
        descriptions: [an animal]
        children:
          dogs: a dog
          cats: a cat
          wild_mammals: [a wild mammal in its habitat, lions or elephants on safari, a monkey or ape, a rabbit or a squirrel]
          farm: [cows or sheep on a farm, a horse or donkey]
          birds: a bird
          reptiles: [a turtle or tortoise, a snake or lizard, a frog]
          insects: [an insect or spider, a butterfly]
          marine: [fish on a coral reef, dolphins or whales in the ocean]
      plants: [flowers in bloom, a tree with green leaves, a field of grass, a close-up of leaves]
      mountains: [mountains and cliffs, rocks and stones, a cave]
      forest: a forest
      fresh_water: [a lake, a river or waterfall]
      sea: the sea and a beach
      desert: a desert with sand dunes
      ice: glaciers and snow
      volcano: a volcano and lava
      sky: [clouds in the sky, a sunset, the night sky]
      space: planets and stars in outer space
  food:
    descriptions: [food]
    children:
      cooking: [cooking food in a pan, preparing ingredients in a kitchen, a blender or mixer with ingredients]
      baking: [making dough and pastry, freshly baked bread]
      dishes: [a meal served on a plate, a bowl of soup or noodles, a pizza, a burger or sandwich]
      meat: [raw meat, a butcher cutting meat, meat on a grill]
      seafood: seafood and sushi
      produce: [fruit and vegetables, a fruit]
      desserts: a cake or dessert
      drinks: [drinks in glasses, a cup of coffee]
      dining: people eating in a restaurant
  transport:
    descriptions: [a vehicle]
    children:
      road:
        descriptions: [traffic on a road]
        children:
          cars: [a car, a car driving, a close-up of a car, a racing car, an off-road vehicle, the dashboard of a car]
          trucks: a truck
          buses: a bus
          motorcycles: a motorcycle
      rail: a train or tram
      air: [an airplane, a helicopter]
      water: a ship or boat
      spaceflight: a rocket on a launch pad
  people:
    descriptions: [a group of people, people posing for a photo]
    children:
      talking: [a person talking to the camera, two people having a conversation]
      portrait:
        - a portrait of a man
        - a portrait of a woman
        - a smiling person
        - a close-up of a face
        - a historical portrait
        - an old photograph of people
      everyday: [people walking, a person at home, a person working at a desk, hands holding something]
      meeting: [a meeting in an office, officials shaking hands]
      family: [a family at home, a family photo, a baby, children playing]
      celebration: [a wedding, a party, a parade, a festival, a ceremony]
      crowd: [a large crowd, cheering fans]
      worship: a religious ceremony
      fashion: [a fashion show, a makeup tutorial, a woman posing in a dress, a celebrity on the red carpet]
  arts:
    descriptions: [a work of art]
    children:
      music: [a musician playing an instrument, a singer at a concert]
      stage: [dancers performing, a theatre performance]
      painting: a painting
      drawing: [a pencil sketch, a clip art illustration]
      sculpture: [a sculpture, a statue]
      crafts: [hands making a craft project, sewing or knitting]
  entertainment:
    descriptions: [a television show]
    children:
      film: [a scene from a movie, a scene from a drama, an old black and white film, archive footage]
      animation: [a cartoon, a 3d animated film, a 3d animated animal character, a landscape in an animated film]
      shows: [a talk show, a game show, a sitcom]
      games: video game footage
      titles: [a title card with a logo, film credits, a caption on a plain background]
  technology:
    descriptions: [a technical device]
    children:
      computers: [a computer and keyboard, a smartphone, a person using a computer]
      software: [a screen recording of software, source code in a text editor, a terminal window, a web page in a browser]
      electronics: an electronic circuit board
      robots: an industrial robot
      workshop: [working with tools in a workshop, welding metal]
      industry: [machinery in a factory, a power plant]
      construction: a construction site
      farming: a tractor working a field
  places:
    descriptions: [a building, a house, an aerial view of a town]
    children:
      city: [a city street, a city skyline, a street sign]
      landmarks: [a historic monument or castle, the inside of a church or palace]
      village: a village in the countryside
      interiors: [the interior of a room, a living room, a bedroom, a kitchen, a bathroom, a corridor, a dining room, an office]
      shops: a shop or market

tags:
  blood:
    - a puddle of wet red blood on the ground
    - a bleeding wound
    - an open wound or ulcer with raw flesh
    - bloody tissue during surgery
    - laparoscopic view of bleeding tissue
    - a bloodied face with a bleeding cut
  face:
    - a human face
    - a portrait of a person
    - a smiling couple
    - a close-up of a man's face
    - a close-up of a woman's face
    - a headshot of a person
    - a smiling person
    - a man speaking
    - a woman speaking
    - a person talking to the camera
    - a person being interviewed
    - a television presenter
    - two people talking
    - a group of people posing
    - an old man or woman
    - a child's face
    - an actor in a film
    - an athlete's face
  child:
    - a child
    - a young boy
    - a young girl
    - a baby
    - a group of children
    - a child playing
    - schoolchildren
    - a family photo with children
  outdoors:
    - an outdoor scene
    - a natural landscape
    - an aerial view
    - a city street
    - a road
    - a car driving outdoors
    - a field of grass
    - trees and forest
    - mountains
    - a river or lake
    - the sea and a beach
    - a desert
    - a snowy landscape
    - an outdoor sports field
    - people outdoors
    - an animal in the wild
  nudity: [a naked person, a bare human torso]
  weapon: [a handgun, a rifle, a person holding a gun, a person brandishing a knife or sword, soldiers carrying rifles]
  text: [written text, a page of text, a presentation slide with text, a title card, a sign with words, a lecture slide]
